/* global view, enableLayout, enablePlots, enableMatrix, enableCompare, enableResults, enableDialog */

const each = (selector, job) => document.querySelectorAll(selector).forEach(job);

each(".problem", enablePlots);
each("details.matrix", enableMatrix);
each("#compare", enableCompare);
each("#results", enableResults);
each("dialog", enableDialog);
enableLayout();
view.start();
