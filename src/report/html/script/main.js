/* global view, fit, enablePlots, enableMatrix, enableCompare, enableResults, enableDialog */

const each = (selector, job) => document.querySelectorAll(selector).forEach(job);
const fitTables = (within) => fit([...within.querySelectorAll("table.fitted:not(details:not([open]) *)")]);

each(".problem", enablePlots);
each("details.matrix", enableMatrix);
each("#compare", enableCompare);
each("#results", enableResults);
each("dialog", enableDialog);
each("details.fold", (details) => details.addEventListener("toggle", () => fitTables(details)));
fitTables(document);
// A phone's window changes its height as it scrolls.
let fittedWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth !== fittedWidth) fitTables(document);
  fittedWidth = innerWidth;
});
view.start();
