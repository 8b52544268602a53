/* global run, view, element, badge, resultLink, count, formatScore, formatMs, choose, drawTable */
/* exported enableResults, PAGE_ROWS, showCount */

const PAGE_ROWS = 50;
const { compare: compareText } = new Intl.Collator("en", { numeric: true });

/** Letters that Unicode does not split into a plain letter and an accent. */
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

function fold(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return bare.replace(/[^ -~]/gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

const distinct = (value) => [...new Set(run.rows.map(value))].filter(Boolean);

/** Text in order, and numbers by their size. */
const inOrder = (one, other) => Number(one) - Number(other) || compareText(one, other);

/** What the table can be filtered by. A parameter with many values is left to the search and the order. */
function resultFilters() {
  const MOST_VALUES = 200;
  const filter = (key, title, value) => ({ key, title, value, values: distinct(value).sort(inOrder) });
  const basic = ["problem", "group", "solver", "verdict"].map((key) => filter(key, key, (row) => row[key]));
  const parameters = run.measures.map(({ column, title, isParameter }, place) => isParameter && filter(column, title, (row) => row.measures?.[place]));
  return [...basic, ...parameters.filter((parameter) => parameter && parameter.values.length <= MOST_VALUES)];
}

function resultColumns() {
  const column = (key, title, className, { value = (row) => row[key], format = String, draw } = {}) => {
    const text = (row) => (value(row) === null ? "" : format(value(row)));
    return { key, title, className, value, text, draw };
  };
  const measures = run.measures.map(({ column: name, title, isParameter }, place) => {
    const text = (row) => row.measures[place] || null;
    if (isParameter && distinct(text).length < 2) return null;
    const isNumber = run.rows.every((row) => Number.isFinite(Number(text(row))));
    const value = isNumber ? (row) => text(row) && Number(text(row)) : text;
    return { ...column(`measure.${name}`, title, isNumber ? "number" : "label", { value }), text: (row) => text(row) ?? "" };
  });
  const several = run.solvers.length > 1;
  return [
    column("verdict", "Verdict", "bare", { draw: (row) => badge(row.verdict) }),
    column("name", "Case", "name", { draw: (row) => resultLink(row, "results", row.name) }),
    several && column("solver", "Solver", "name"),
    run.problems.length > 1 && column("problem", "Problem", "label"),
    column("score", "Score", "number", { format: formatScore }),
    several && column("relative", "Relative", "number", { format: (share) => share.toFixed(4) }),
    ...measures,
    column("cpu", "CPU ms", "number", { format: formatMs }),
    run.clock === "wall" && column("wall", "Wall ms", "number", { format: formatMs }),
    column("share", "% of limit", "number", { format: (percent) => percent.toFixed(1) }),
    column("memory", "MiB", "number", { format: (mib) => mib.toFixed(1) }),
    column("message", "Message", "message"),
  ].filter((shown) => shown && run.rows.some((row) => shown.text(row) !== ""));
}

/** Says how many of `all` are shown, and offers more under the address's `name`. */
function showCount(section, name, shown, all, caveat) {
  const status = all ? `Showing ${count(shown)} of ${count(all)}` : "Nothing matches";
  section.querySelector("[role=status]").textContent = status + caveat;
  const more = section.querySelector(".more");
  more.hidden = shown === all;
  more.onclick = () => view.set({ [name]: shown * 4 }, section.id, { replace: true });
}

function enableResults(section) {
  const filters = resultFilters();
  const columns = resultColumns();
  const table = section.querySelector("table");
  const search = section.querySelector("input");
  const change = (changes, options) => view.set({ ...changes, rows: "" }, section.id, options);

  const selects = filters.map(({ key, title, values }) => {
    const options = values.map((value) => new Option(title === key ? value : `${title} = ${value}`, value));
    if (key === "verdict") options.unshift(new Option("Not accepted", "failed"));
    const select = element("select", { name: key, ariaLabel: title }, new Option(title === key ? `Every ${key}` : `Any ${title}`, ""), ...options);
    select.addEventListener("change", () => change({ [key]: select.value }));
    return { select, key, varies: values.length > 1 };
  });
  search.after(...selects.map(({ select }) => select));

  // One search is one step for Back, however many keys it took.
  let typing = false;
  search.addEventListener("input", () => {
    change({ q: search.value }, { replace: typing });
    typing = true;
  });
  search.addEventListener("blur", () => (typing = false));
  addEventListener("popstate", () => (typing = false));

  const headings = columns.map(({ key, title, className }) => {
    const next = () => ({ [key]: `-${key}`, [`-${key}`]: "" })[view.get("sort")] ?? key;
    return element("th", { className, onclick: () => change({ sort: next() }) }, element("button", {}, title));
  });
  table.tHead.rows[0].append(...headings);

  /** What was not measured comes last either way. */
  function sorted(rows) {
    const [, minus, key] = view.get("sort").match(/^(-?)(.*)$/s);
    const order = minus ? "descending" : "ascending";
    headings.forEach((heading, place) => (heading.ariaSort = columns[place].key === key ? order : null));
    const value = columns.find((column) => column.key === key)?.value;
    if (!value) return rows;
    const compare = (one, other) => (typeof one === "number" ? one - other : compareText(one, other));
    const measured = rows.filter((row) => value(row) !== null);
    measured.sort((one, other) => (minus ? -1 : 1) * compare(value(one), value(other)));
    return measured.concat(rows.filter((row) => value(row) === null));
  }

  view.watch([...filters.map(({ key }) => key), "q", "sort", "rows"], () => {
    for (const { select, key, varies } of selects) {
      choose(select, view.get(key));
      select.hidden = !varies && !select.value;
    }
    if (search.value !== view.get("q")) search.value = view.get("q");

    const chosen = filters.map((filter) => ({ ...filter, wanted: view.get(filter.key) })).filter(({ wanted }) => wanted);
    const passes = (row) =>
      chosen.every(({ key, value, wanted }) => {
        if (key === "verdict" && wanted === "failed") return row.verdict !== "AC";
        return (value(row) ?? wanted) === wanted;
      });
    const terms = fold(search.value).split(/\s+/).filter(Boolean);
    const searched = (row) => (row.searched ??= fold(columns.map((column) => column.text(row)).join("\n")));
    const matching = sorted(run.rows.filter((row) => passes(row) && terms.every((term) => searched(row).includes(term))));
    const shown = matching.slice(0, Math.max(Number(view.get("rows")) || 0, PAGE_ROWS));
    drawTable(table, columns, shown);

    // Of the rows that are not on the page, only the problem, solver and verdict are known.
    const absent = run.leftOut.filter(passes).reduce((sum, rows) => sum + rows.count, 0);
    const rest = terms.length || chosen.some(({ key }) => !["problem", "solver", "verdict"].includes(key)) ? `up to ${count(absent)} more` : `${count(absent)} more`;
    const caveat = absent ? ` on this page, which has only the extremes: results.csv has ${rest}` : "";
    showCount(section, "rows", shown.length, matching.length, caveat);
  });
}
