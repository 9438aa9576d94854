// The shortcuts. They are plain letters, so words typed outside a field must not set them off.

import { REACTION_MS, isOnScreen } from "./reading.js";
import { hideNotice, showCaution } from "./toast.js";

const main = document.getElementById("main");

let heldAt = performance.now();
let typedAt = -Infinity;

const isRecent = (time) => performance.now() - time < REACTION_MS;

// For when the focus has moved by itself: the next key may have been meant for where it was.
export function holdActionKeys() {
  heldAt = performance.now();
}

function step(stop, by) {
  const stops = [...main.querySelectorAll("[data-stop]")];
  const inView = stops.find((each) => each.getBoundingClientRect().top >= 0);
  (stop ? stops[stops.indexOf(stop) + by] : inView)?.focus();
}

function controlFor(key, stop) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  return stop?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-stop] *)`);
}

function act(button, stop) {
  if (isRecent(heldAt)) return showCaution("Nothing was done: that key came too soon after the last change.");
  holdActionKeys();
  if (!stop?.contains(button) || isOnScreen(stop)) return button.click();
  stop.scrollIntoView({ block: "nearest" });
  showCaution("Nothing was done: that item was out of view. Here it is.");
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const stop = target.closest("[data-stop]");
  if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing) return;
  // A key that is held down must not answer one thing after another.
  if (event.repeat && key === "Enter") return event.preventDefault();
  if (target.matches("input, select, textarea")) {
    if (key === "Escape") (stop ?? main).focus({ preventScroll: true });
    return;
  }
  if (key === "Escape") hideNotice();
  if (key.length !== 1) return;

  const wasTyping = isRecent(typedAt);
  const isStep = key === "j" || key === "k";
  const control = controlFor(key, stop);
  if (wasTyping || !(isStep || control)) typedAt = performance.now();
  if (isStep) return step(stop, key === "j" ? 1 : -1);
  if (!control || control.hidden || event.repeat) return;
  event.preventDefault();
  if (wasTyping) showCaution("Nothing was done: you seem to be typing, and no field has the caret.");
  else if (control.matches("input")) control.focus();
  else if (control.form?.method === "post") act(control, stop);
  else control.click();
});
