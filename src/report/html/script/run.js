/* exported run */

/** What `data.rs` wrote, with its references followed. */
const run = (() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const text = (place) => data.texts[place] ?? "";

  const cases = data.cases.map(([series, name, seed], place) => {
    const [problem, dataset, group] = data.series[series];
    const { name: problemName, lower_is_better: lowerIsBetter, by_time: byTime } = data.problems[problem];
    return { place, id: `${dataset}/${name}`, name, problem: problemName, lowerIsBetter, byTime, group, seed, rows: new Map() };
  });

  const rows = data.rows.map(([place, solver, verdict, score, relative, cpu, wall, limit, kib, message, measures, details]) => {
    const { name, problem, group, seed } = cases[place];
    const row = { case: cases[place], name, problem, group, seed, verdict, score, relative, cpu, wall, limit, measures, details };
    Object.assign(row, { ms: row[data.clock], share: cpu === null || !limit ? null : (100 * cpu) / limit });
    Object.assign(row, { solver: data.solvers[solver], memory: kib && kib / 1024, message: text(message) });
    row.case.rows.set(row.solver, row);
    return row;
  });

  const leftOut = data.left_out.map(([problem, solver, verdict, count]) => ({
    problem: data.problems[problem].name,
    solver: data.solvers[solver],
    verdict,
    count,
  }));
  const measures = data.measures.map((column) => ({ column, title: column.replace(/^param_/, ""), isParameter: column.startsWith("param_") }));
  return { ...data, measures, cases, rows, leftOut, text };
})();
