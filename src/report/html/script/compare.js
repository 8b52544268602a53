/* global run, view, element, badge, resultLink, count, formatScore, formatMs, choose, drawTable, PAGE_ROWS, showCount */
/* exported enableCompare */

/** B against A on one case, and by how much. The run's relative scores order the two, but for close calls. */
function outcome(a, b) {
  const [acceptedA, acceptedB] = [a, b].map((row) => row.verdict === "AC");
  const named = (lead, gap) => ({ outcome: ["lost", "tied", "won"][1 + Math.sign(lead)], gap: Math.abs(gap) });
  if (a.case.byTime) {
    const lead = acceptedA && acceptedB ? Math.log((a.ms || 0.001) / (b.ms || 0.001)) : (acceptedB - acceptedA) * Number.MAX_VALUE;
    return named(lead, lead);
  }
  const gain = (b.score - a.score) * (a.case.lowerIsBetter ? -1 : 1);
  const bothCompete = [a, b].every((row) => row.verdict === "AC" || (row.verdict === "PARTIAL" && !a.case.lowerIsBetter));
  const tiebreak = bothCompete && (a.score || b.score) ? gain : acceptedB - acceptedA;
  return named(b.relative - a.relative || tiebreak, b.relative - a.relative);
}

function enableCompare(section) {
  const OUTCOMES = ["lost", "won", "tied"];
  const selects = ["a", "b"].map((side) => section.querySelector(`select[name=${side}]`));
  const filter = section.querySelector("select[name=outcome]");
  const change = () => {
    const [a, b] = selects.map((select) => select.value);
    view.set({ a, b, outcome: filter.value, pairs: "" }, section.id);
  };
  selects.forEach((select) => select.append(...run.solvers.map((name) => new Option(name, name))));
  section.querySelectorAll("select").forEach((select) => select.addEventListener("change", change));

  const side = (name) => ({
    title: name.toUpperCase(),
    className: "side",
    draw: ({ [name]: row }) => resultLink(row, section.id, badge(row.verdict), row.score !== null && ` ${formatScore(row.score)}`),
  });
  // A failure's time says nothing of a solver's speed.
  const timeOf = (row) => (row.verdict === "AC" ? row.ms : null);
  const time = (name) => ({
    title: `${name.toUpperCase()}, ${run.clock === "wall" ? "wall" : "CPU"} ms`,
    className: "number",
    text: ({ [name]: row }) => timeOf(row) !== null && formatMs(row.ms),
  });
  const ratio = { title: "B ÷ A", className: "number", text: ({ a, b }) => timeOf(a) && timeOf(b) && (b.ms / a.ms).toFixed(2) };
  const columns = [
    { title: "Case", className: "name", text: ({ a }) => a.name },
    side("a"),
    side("b"),
    ...(run.rows.some((row) => row.ms !== null) ? [time("a"), time("b"), ratio] : []),
    { title: "Outcome", className: "label", draw: ({ outcome }) => element("span", { className: outcome }, outcome) },
  ];
  section.querySelector("thead tr").append(...columns.map(({ title, className }) => element("th", { className }, title)));

  function summary([a, b]) {
    const figures = (...names) => run.comparisons.pairs[names.map((name) => run.solvers.indexOf(name)).join(" ")];
    const [conclusion, ...facts] = figures(a, b)?.map(run.text) ?? [];
    if (a === b) return [element("p", {}, "Choose two different solvers.")];
    if (!conclusion && figures(b, a)) {
      const swap = element("button", { onclick: () => view.set({ a: b, b: a }, section.id) }, "Swap A and B");
      return [element("p", {}, "The page has this pair's figures the other way round. ", swap)];
    }
    if (!conclusion) {
      const command = element("code", {}, "gradebench compare RUN:A RUN:B");
      return [element("p", {}, "The run is too large for the page to have this pair's figures. ", command, " gives them.")];
    }
    const list = facts.map((text, place) => element(place % 2 ? "dd" : "dt", {}, text));
    return [element("p", { className: "conclusion" }, conclusion), element("dl", {}, ...list)];
  }

  view.watch(["a", "b", "outcome", "pairs"], () => {
    const names = selects.map((select, place) => view.get(select.name) || run.solvers[run.comparisons.first[place]]);
    selects.forEach((select, place) => choose(select, names[place]));
    choose(filter, view.get("outcome"));
    section.querySelector(".summary").replaceChildren(...summary(names));

    const pairs = run.cases
      .map(({ rows }) => names.map((name) => rows.get(name)))
      .filter((rows) => rows.every((row) => row && row.verdict !== "INVALID") && rows.some((row) => row.verdict !== "JE"))
      .map(([a, b]) => ({ a, b, ...outcome(a, b) }))
      .filter((pair) => !filter.value || pair.outcome === filter.value)
      .sort((one, other) => OUTCOMES.indexOf(one.outcome) - OUTCOMES.indexOf(other.outcome) || other.gap - one.gap);
    const shown = pairs.slice(0, Math.max(Number(view.get("pairs")) || 0, PAGE_ROWS / 5));
    drawTable(section.querySelector("table"), columns, shown);
    const absent = run.leftOut.filter(({ solver }) => names.includes(solver)).reduce((sum, rows) => sum + rows.count, 0);
    const caveat = absent ? ` on this page, which has only the extremes: results.csv has ${count(absent)} more results of these two` : "";
    showCount(section, "pairs", shown.length, pairs.length, caveat);
  });
}
