// The shortcuts. They are plain letters, so words typed outside a field must not set them off.

import { all, closest, first, isOnScreen, required } from "./dom.js";
import { REACTION_MS } from "./reading.js";
import { isSaving } from "./saving.js";
import { hideNotice, showCaution } from "./toast.js";

const main = required("#main");

let heldAt = performance.now();
let typedAt = -Infinity;
let hasLastKeyActed = false;

/** @param {number} time */
const isRecent = (time) => performance.now() - time < REACTION_MS;

// For when the focus has moved by itself: the next key may have been meant for where it was.
export function holdActionKeys() {
  heldAt = performance.now();
}

/** @type {(stop: HTMLElement | null, by: number) => void} */
function step(stop, by) {
  const stops = all(main, "[data-stop]");
  const inView = stops.find((each) => each.getBoundingClientRect().top >= 0);
  (stop ? stops[stops.indexOf(stop) + by] : inView)?.focus();
}

/** @type {(key: string, stop: HTMLElement | null) => HTMLElement | null} */
function controlFor(key, stop) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  return (stop && first(stop, selector)) ?? first(document, `${selector}:not([data-stop] *)`);
}

/** @type {(button: HTMLElement, stop: HTMLElement | null) => void} */
function act(button, stop) {
  if (isRecent(heldAt)) return showCaution("Nothing was done: that key came too soon after the last change.");
  holdActionKeys();
  if (stop?.contains(button) && !isOnScreen(stop)) {
    stop.scrollIntoView({ block: "nearest" });
    return showCaution("Nothing was done: that item was out of view. Here it is.");
  }
  button.click();
  hasLastKeyActed = true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const stop = closest(target, "[data-stop]");
  if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing) return;
  // A key that is held down must not answer one thing after another.
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (closest(target, "input:not([type=checkbox]), select, textarea")) {
    if (key === "Escape") (stop ?? main).focus({ preventScroll: true });
    return;
  }
  if (key === "Escape") hideNotice();
  if (key.length !== 1) return;

  const wasTyping = isRecent(typedAt);
  const isStep = key === "j" || key === "k";
  const control = controlFor(key, stop);
  // Until an action is saved the focus stays put, so a step or an undo right after it can mean only one thing.
  if (hasLastKeyActed && isSaving() && (isStep || key === "u")) heldAt = -Infinity;
  hasLastKeyActed = false;
  if (wasTyping || !(isStep || control)) typedAt = performance.now();
  if (isStep) return step(stop, key === "j" ? 1 : -1);
  if (!control || control.hidden || event.repeat) return;
  event.preventDefault();
  if (wasTyping) showCaution("Nothing was done: you seem to be typing, and no field has the caret.");
  else if (control.matches("input")) {
    control.focus();
    if (control.matches("[type=checkbox]")) control.click();
  } else if (control.matches("form[method=post] button")) act(control, stop);
  else control.click();
});
