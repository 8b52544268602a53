/* exported view */

/** What the reader has chosen. It lives in the address, as `#section?name=value`, and nowhere else. */
const view = (() => {
  const listeners = [];
  const parse = (hash) => {
    const [, section, query] = hash.match(/^#?([^?]*)\??(.*)$/);
    return { section, params: new URLSearchParams(query) };
  };
  const current = () => parse(location.hash);
  const notify = () => listeners.forEach((listener) => listener());

  /** The focus moves too, so that the next Tab and a screen reader go on from there. */
  function moveTo(id) {
    const section = document.getElementById(id);
    if (!section) return;
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  /** The address of this view with some changes. An empty value removes its name. */
  function address(changes, section = current().section) {
    const { params } = current();
    for (const [name, value] of Object.entries(changes)) {
      if (value) params.set(name, value);
      else params.delete(name);
    }
    return `#${section}${params.size ? "?" : ""}${params}`;
  }

  function go(hash, { replace = false } = {}) {
    if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
    notify();
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const { section, params } = parse(link.hash);
    // A link to a result or to a bare section leaves the other choices as they are.
    const keeps = params.has("case") || params.size === 0;
    go(keeps ? address(Object.fromEntries(params), section) : link.hash);
    if (!params.has("case")) moveTo(section);
  });
  addEventListener("popstate", notify);

  return {
    get: (name) => current().params.get(name) ?? "",
    set: (changes, section, options) => go(address(changes, section), options),

    /** Calls `draw` at the start, and whenever one of `names` has changed. */
    watch(names, draw) {
      let drawn;
      listeners.push(() => {
        const values = JSON.stringify(names.map(this.get));
        if (values !== drawn) draw();
        drawn = values;
      });
    },

    start() {
      notify();
      // After a reload, the browser returns to where the reader was.
      if (performance.getEntriesByType("navigation")[0]?.type === "navigate") moveTo(current().section);
    },
  };
})();
