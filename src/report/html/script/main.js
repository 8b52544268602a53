/* global view, fit, enablePlots, enableMatrix, enableCompare, enableResults, enableDialog */

const each = (selector, job) => document.querySelectorAll(selector).forEach(job);
const fitTables = () => each("table.fitted", fit);

each(".problem", enablePlots);
each("details.matrix", enableMatrix);
each("#compare", enableCompare);
each("#results", enableResults);
each("dialog", enableDialog);
fitTables();
addEventListener("resize", fitTables);
each("details.fold", (details) => details.addEventListener("toggle", fitTables));
view.start();
