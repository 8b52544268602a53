"use strict";

const PAGE_ROWS = 50;

function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** Pointing at a solver in the legend picks it out in the plots; a click keeps it so. */
function enableLegend(section) {
  const buttons = [...section.querySelectorAll(".legend button")];
  let chosen = null;
  const pick = (ink) => {
    for (const mark of section.querySelectorAll('[stroke^="#01"], [fill^="#01"]')) {
      const isPicked = [mark.getAttribute("stroke"), mark.getAttribute("fill")].includes(ink);
      mark.classList.toggle("picked", ink !== null && isPicked);
      mark.classList.toggle("faded", ink !== null && !isPicked);
    }
  };
  for (const button of buttons) {
    const { ink } = button.dataset;
    button.addEventListener("pointerenter", () => pick(ink));
    button.addEventListener("pointerleave", () => pick(chosen));
    button.addEventListener("click", () => {
      chosen = chosen === ink ? null : ink;
      buttons.forEach((other) => other.setAttribute("aria-pressed", other.dataset.ink === chosen));
      pick(chosen);
    });
  }
}

function readRows(section) {
  const [groups, solvers, rows] = JSON.parse(section.querySelector("script").textContent);
  return rows.map(([series, solver, name, verdict, score, relative, cpu, kib, seed, message]) => {
    const [problem, group] = groups[series];
    const memory = kib === null ? null : kib / 1024;
    return { problem, group, name, solver: solvers[solver], verdict, score, relative, cpu, memory, seed, message };
  });
}

function enableResults(section) {
  const rows = readRows(section);
  const { compare } = new Intl.Collator("en", { numeric: true });
  const values = (key) => [...new Set(rows.map((row) => row[key]))];
  const varies = (key) => values(key).length > 1;
  const columns = [
    { key: "verdict", title: "Verdict" },
    { key: "name", title: "Case" },
    varies("problem") && { key: "problem", title: "Problem" },
    varies("solver") && { key: "solver", title: "Solver" },
    { key: "score", title: "Score", format: (score) => (score < 1e8 ? Number(score.toPrecision(8)) : score) },
    varies("solver") && { key: "relative", title: "Relative", format: (share) => share.toFixed(4) },
    { key: "cpu", title: "CPU ms", format: (ms) => ms.toFixed(ms < 1 ? 3 : 1) },
    { key: "memory", title: "MiB", format: (mib) => mib.toFixed(1) },
    { key: "message", title: "Message" },
    { key: "seed", title: "Seed", format: String },
  ].filter((column) => column && rows.some((row) => (row[column.key] ?? "") !== ""));

  const search = section.querySelector("input");
  const more = section.querySelector(".more");
  const selects = ["problem", "group", "solver", "verdict"].filter(varies).map((key) => {
    const select = Object.assign(element("select"), { name: key, ariaLabel: key });
    const options = values(key).sort(compare).map((value) => new Option(value, value));
    select.append(new Option(`Every ${key}`, ""), ...options);
    return select;
  });
  let ordered = rows;
  let limit = PAGE_ROWS;

  function cell(row, { key, format }) {
    const value = row[key];
    if (format) return element("td", value === null ? "" : format(value), "number");
    if (key !== "verdict") return element("td", value, key === "message" ? key : "");
    const badge = element("td");
    badge.append(element("b", value, `verdict ${value}`));
    return badge;
  }

  function show() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const text = (row) => [row.name, row.solver, row.verdict, row.message, row.seed].join(" ").toLowerCase();
    const chosen = selects.filter((select) => select.selectedIndex > 0);
    const matching = ordered.filter(
      (row) => chosen.every(({ name, value }) => row[name] === value) && words.every((word) => text(row).includes(word)),
    );
    const lines = matching.slice(0, limit).map((row) => {
      const line = element("tr");
      line.append(...columns.map((column) => cell(row, column)));
      return line;
    });
    section.querySelector("tbody").replaceChildren(...lines);
    const [shown, all] = [lines.length, matching.length].map((count) => count.toLocaleString("en"));
    section.querySelector("[role=status]").textContent = lines.length ? `Showing ${shown} of ${all}` : "Nothing matches";
    more.hidden = lines.length === matching.length;
  }

  /** Up, then down, then worst first again. What was not measured comes last either way. */
  function sort(heading, { key, format }) {
    const order = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
    section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    ordered = rows;
    if (order) {
      heading.setAttribute("aria-sort", order);
      const sign = order === "ascending" ? 1 : -1;
      const difference = format ? (one, other) => one - other : compare;
      ordered = [...rows].sort(
        (one, other) => (one[key] === null) - (other[key] === null) || sign * difference(one[key], other[key]),
      );
    }
    show();
  }

  for (const column of columns) {
    const heading = element("th", "", column.format ? "number" : "");
    heading.append(element("button", column.title));
    heading.addEventListener("click", () => sort(heading, column));
    section.querySelector("thead tr").append(heading);
  }
  search.after(...selects);
  section.querySelector(".filters").addEventListener("input", () => {
    limit = PAGE_ROWS;
    show();
  });
  more.addEventListener("click", () => {
    limit *= 4;
    show();
  });
  show();
}

document.querySelectorAll(".problem").forEach(enableLegend);
document.querySelectorAll("#results").forEach(enableResults);
