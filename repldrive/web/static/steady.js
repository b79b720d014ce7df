// A click is meant for what the person saw. These keep it from landing on what has come since.

/** Milliseconds for which a button takes no click after it has appeared or moved: less than anyone needs to read it. */
const READING_TIME = 400;

const buttons = new Map();

/** The directive for a button whose action cannot be undone. */
export const steady = {
  mounted(button) {
    buttons.set(button, {});
    hold(button);
  },
  unmounted: (button) => buttons.delete(button),
};

/** To be called when the page has been drawn anew. */
export function noteMoves() {
  for (const [button, { place }] of buttons) if (placeOf(button) !== place) hold(button);
}

export const isHeld = (button) => button.ariaDisabled === "true";

function hold(button) {
  clearTimeout(buttons.get(button).timer);
  button.ariaDisabled = "true";
  buttons.set(button, { place: placeOf(button), timer: setTimeout(() => (button.ariaDisabled = null), READING_TIME) });
}

/** Scrolling does not change it. */
function placeOf(button) {
  let [x, y] = [0, 0];
  for (let box = button; box; box = box.offsetParent) [x, y] = [x + box.offsetLeft, y + box.offsetTop];
  return `${x} ${y}`;
}

export function guardClicks() {
  let beganOnButton = false;
  const guard = (event) => {
    const button = event.target.closest?.("button, [role=tab]");
    if (event.type === "mousedown" && event.detail === 1) beganOnButton = button && !button.closest(".repeats");
    // A button that took the focus would be pressed again by the next Space or Enter that is meant for the terminal.
    if (event.type === "mousedown" && button && !button.closest("dialog")) event.preventDefault();
    if ((event.detail > 1 && beganOnButton) || (button && isHeld(button))) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["mousedown", "mouseup", "click", "dblclick"]) window.addEventListener(type, guard, true);
}
