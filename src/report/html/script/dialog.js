/* global run, view, element, badge, formatScore */
/* exported enableDialog */

function describeFiles(row) {
  const files = (row.details.files ?? []).map((file) => ({ ...file, label: run.text(file.label), link: file.link.map(run.text).join("/") }));
  const link = (file) => element("a", { href: file.link }, file.label);
  const pictures = files.filter((file) => file.image);
  const texts = files.filter((file) => file.excerpt !== undefined);
  const excerpt = (file) => {
    const text = run.text(file.excerpt);
    const body = text ? element("pre", { tabIndex: 0 }, text) : element("p", { className: "quiet" }, "Empty.");
    return element("div", {}, element("h3", {}, link(file)), body);
  };
  // As an image, SVG runs no script and loads nothing.
  const picture = (file) => element("img", { alt: file.label, src: run.text(file.embedded) || file.link });
  const isLost = !files.length && !["AC", "MISSING", "CE"].includes(row.verdict);
  return [
    ...pictures.map(picture),
    element("div", { className: "excerpts" }, ...texts.map(excerpt)),
    element("p", { className: "files" }, ...files.filter((file) => !texts.includes(file)).map(link)),
    isLost && element("p", { className: "quiet" }, "A run keeps files only for each solver's first failures."),
  ];
}

function describeCommand(row) {
  const command = row.details.command?.map(run.text).join(row.name);
  if (!command) return [];
  return [element("h3", {}, "To repeat it, in the folder where the run was started"), element("pre", { className: "command", tabIndex: 0 }, command)];
}

function describeResult(row) {
  const facts = [
    ["Problem", row.problem],
    ["Group", row.group],
    ["Score", row.score === null ? null : formatScore(row.score)],
    ["CPU ms", row.share === null ? row.cpu : `${row.cpu} (${row.share.toFixed(1)}% of the limit, ${row.limit})`],
    ["Wall ms", row.wall],
    ["MiB", row.memory?.toFixed(1)],
    ["Seed", row.seed],
    ...run.measures.map(({ title }, place) => [title, row.measures[place]]),
  ].filter(([, value]) => (value ?? "") !== "");
  const fact = ([name, value]) => element("span", {}, element("small", {}, name), ` ${value}`);
  return [
    element("h2", {}, badge(row.verdict), ` ${row.solver} `, element("small", {}, `on ${row.name}`)),
    element("p", { className: "reason" }, row.message || run.meanings[row.verdict]),
    element("p", { className: "facts" }, ...facts.map(fact)),
    ...describeFiles(row),
    ...describeCommand(row),
  ];
}

/** Shows the result that the address names, over the page. */
function enableDialog(dialog) {
  const close = () => view.set({ case: "", of: "" });
  dialog.querySelector("button").addEventListener("click", close);
  dialog.addEventListener("cancel", close);
  dialog.addEventListener("click", (event) => event.target === dialog && close());

  view.watch(["case", "of"], () => {
    const id = view.get("case");
    if (!id) return dialog.close();
    const row = run.cases.find((known) => known.id === id)?.rows.get(view.get("of"));
    const parts = row ? describeResult(row) : ["That result is not on this page."];
    dialog.querySelector("article").replaceChildren(...parts.filter(Boolean));
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  });
}
