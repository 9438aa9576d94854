// What came of an action, shown over the foot of the page.

import { changePage } from "./reading.js";

const TOAST_MS = 12000;
const CAUTION_MS = 3000;
const toast = document.getElementById("toast");
const caution = document.getElementById("caution");

let toastTimer, cautionTimer;

export const showsProblem = () => toast.querySelector(".problem") !== null;

export function showNotice(notice) {
  changePage(() => toast.replaceChildren(notice));
  caution.textContent = "";
  toast.classList.remove("past");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => holdsOnlyCopy(notice) || hideNotice(), TOAST_MS);
}

// Of words that were not sent, and whose field is gone.
function holdsOnlyCopy(notice) {
  const words = notice.querySelector(".unsent q")?.textContent;
  return words && [...document.querySelectorAll("input")].every(({ value }) => !value.includes(words));
}

export function showProblem(textContent) {
  showNotice(Object.assign(document.createElement("p"), { className: "notice problem", textContent }));
}

export function hideNotice() {
  toast.classList.add("past");
}

// Says why a click or a key did nothing. The notice stays, with its Undo.
export function showCaution(text) {
  caution.textContent = text;
  clearTimeout(cautionTimer);
  cautionTimer = setTimeout(() => (caution.textContent = ""), CAUTION_MS);
}
