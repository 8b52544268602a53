/* global view */
/* exported enablePlots */

function enablePlots(section) {
  // Pointing at a solver in the legend picks it out in the plots; a click keeps it so.
  const buttons = [...section.querySelectorAll(".legend button")];
  const isChosen = (button) => button.textContent === view.get("pick");
  const pick = (button) => {
    for (const mark of section.querySelectorAll("figure [data-ink]")) {
      const isPicked = mark.dataset.ink === button?.dataset.ink;
      mark.classList.toggle("picked", isPicked);
      mark.classList.toggle("faded", Boolean(button) && !isPicked);
    }
  };
  for (const button of buttons) {
    button.addEventListener("pointerenter", () => pick(button));
    button.addEventListener("pointerleave", () => pick(buttons.find(isChosen)));
    button.addEventListener("click", () => view.set({ pick: isChosen(button) ? "" : button.textContent }, section.id));
  }
  view.watch(["pick"], () => {
    buttons.forEach((button) => (button.ariaPressed = isChosen(button)));
    pick(buttons.find(isChosen));
  });
}
