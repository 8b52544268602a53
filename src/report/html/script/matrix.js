/* global run, element, resultLink */
/* exported enableMatrix */

/** Every solver against every case of one problem, drawn when it is first unfolded. */
function enableMatrix(details) {
  const { problem, solvers: places } = details.dataset;
  const cases = run.cases.filter((known) => known.problem === problem);
  const solvers = places.split(" ").map((place) => run.solvers[place]);
  const table = details.querySelector("table");

  function cell(solver, { name, rows }) {
    const row = rows.get(solver);
    if (!row) return element("td", { title: "not run" });
    const link = resultLink(row, details.closest("section").id, row.verdict === "AC" ? "✓" : row.verdict);
    link.title = `${solver} on ${name}: ${row.verdict}`;
    return element("td", { className: row.verdict }, link);
  }

  function draw() {
    if (!details.open || table.rows.length) return;
    // A table is easier to scroll down than sideways.
    const casesAcross = cases.length <= Math.max(solvers.length, 24);
    const [down, across] = casesAcross ? [solvers, cases] : [cases, solvers];
    const heading = (item) => element("th", {}, element("span", {}, item.name ?? item));
    const cells = (line) => across.map((column) => (casesAcross ? cell(line, column) : cell(column, line)));
    table.classList.toggle("crowded", across.length > 8);
    table.append(
      element("thead", {}, element("tr", {}, element("td"), ...across.map(heading))),
      element("tbody", {}, ...down.map((line) => element("tr", {}, heading(line), ...cells(line)))),
    );
  }
  details.addEventListener("toggle", draw);
  draw();
}
