/* exported element, badge, resultLink, count, formatScore, formatMs, choose, drawTable, enableLayout */

/** Children that are strings become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const badge = (verdict) => element("b", { className: `verdict ${verdict}` }, verdict);
const count = (number) => number.toLocaleString("en");
const formatScore = (score) => String(Number.isInteger(score) ? score : Number(score.toPrecision(12)));
const formatMs = (ms) => ms.toFixed(ms < 1 ? 3 : ms < 10 ? 2 : 1);

/** A link that opens `row` over `section`. */
function resultLink(row, section, ...children) {
  const query = new URLSearchParams({ case: row.case.id, of: row.solver });
  return element("a", { href: `#${section}?${query}` }, ...children);
}

/** An address may name what the list lacks, and the list must not then show something else. */
function choose(select, value) {
  if (![...select.options].some((option) => option.value === value)) select.append(new Option(value, value));
  select.value = value;
}

/** A table that is too wide for the window becomes a list, so that no number is cut off. */
function fit(tables) {
  // All are measured before any is changed, so that the page is laid out only twice.
  tables.forEach((table) => table.classList.remove("stacked"));
  for (const table of tables.filter((table) => table.offsetWidth > table.parentElement.clientWidth)) {
    const titles = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const row of table.tBodies[0].rows) {
      [...row.cells].forEach((cell, place) => (cell.dataset.title = titles[place]));
    }
    table.classList.add("stacked");
  }
}

/** Fills the body of `table` with a line for each of `items`, and a cell for each of `columns`. */
function drawTable(table, columns, items) {
  const cell = (item, { className = "", draw, text }) => element("td", { className }, (draw ?? text)(item));
  const lines = items.map((item) => element("tr", {}, ...columns.map((column) => cell(item, column))));
  table.tBodies[0].replaceChildren(...lines);
  fit([table]);
}

/** Keeps the page's tables fitted, and writes a point's value under its plot, since a finger gets no tooltip. */
function enableLayout() {
  const fitTables = (within) => fit([...within.querySelectorAll("table.fitted:not(details:not([open]) *)")]);
  for (const details of document.querySelectorAll("details.fold")) details.addEventListener("toggle", () => fitTables(details));
  fitTables(document);
  // A phone's window changes its height as it scrolls.
  let fittedWidth = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== fittedWidth) fitTables(document);
    fittedWidth = innerWidth;
  });
  addEventListener("pointerover", ({ target }) => {
    if (target.matches(".dot")) target.closest("figure").querySelector("output").value = target.textContent;
  });
}
