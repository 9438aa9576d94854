// What came of an action, shown over the foot of the page.

import { first, required } from "./dom.js";
import { changePage } from "./reading.js";

const TOAST_MS = 12000;
const CAUTION_MS = 3000;
const toast = required("#toast");
const caution = required("#caution");

let toastTimer = 0;
let cautionTimer = 0;

export const showsProblem = () => toast.querySelector(".problem") !== null;

// Once a newer action is under way, the key must undo that one and not the notice's.
export function releaseUndoKey() {
  first(toast, "[data-key]")?.removeAttribute("data-key");
}

/** @param {Element} notice */
export function showNotice(notice) {
  changePage(() => toast.replaceChildren(notice));
  caution.textContent = "";
  toast.classList.remove("past");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => holdsOnlyCopy(notice) || hideNotice(), TOAST_MS);
}

/**
 * Of words that were not sent, and whose field is gone.
 * @param {Element} notice
 */
function holdsOnlyCopy(notice) {
  const words = notice.querySelector(".unsent q")?.textContent;
  return words && [...document.querySelectorAll("input")].every(({ value }) => !value.includes(words));
}

/** @param {string} textContent */
export function showProblem(textContent) {
  showNotice(Object.assign(document.createElement("p"), { className: "notice problem", textContent }));
}

export function hideNotice() {
  toast.classList.add("past");
}

/**
 * Says why a click or a key did nothing. The notice stays, with its Undo.
 * @param {string} text
 */
export function showCaution(text) {
  caution.textContent = text;
  clearTimeout(cautionTimer);
  cautionTimer = setTimeout(() => (caution.textContent = ""), CAUTION_MS);
}
