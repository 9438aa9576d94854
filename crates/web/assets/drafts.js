// What is typed and not yet sent. It lasts as long as the tab, through Back and reloading.

import { all, first } from "./dom.js";

const FIELD = "form[method=post] input[name=words]";

/** @param {HTMLInputElement} field */
const nameOf = ({ form, id }) => `draft ${form && first(form, "[name=id]")?.getAttribute("value")} ${id}`;

/** @type {(element: Element) => HTMLInputElement | null} */
export const fieldIn = (element) => element.querySelector(FIELD);

/**
 * Whether the person has a draft, a tick or the caret in it.
 * @param {Element} element
 */
export function isBeingWritten(element) {
  const field = fieldIn(element);
  return field !== null && (field.value !== "" || field === document.activeElement || ticksIn(element).length > 0);
}

/** @param {Element} element */
const ticksIn = (element) => all(element, "input:checked").filter((tick) => tick instanceof HTMLInputElement);

/** @param {HTMLInputElement} field */
function save(field) {
  if (field.value) sessionStorage.setItem(nameOf(field), field.value);
  else sessionStorage.removeItem(nameOf(field));
}

export function restoreDrafts() {
  for (const field of all(document, FIELD).filter((field) => field instanceof HTMLInputElement)) {
    const draft = sessionStorage.getItem(nameOf(field));
    if (draft && !field.value) field.value = draft;
  }
}

/**
 * Leaves whatever was typed while the words were on their way.
 * @param {HTMLFormElement} form
 * @param {string} words
 */
export function clearSent(form, words) {
  const field = fieldIn(form);
  if (!field) return;
  if (field.value.startsWith(words)) field.value = field.value.slice(words.length);
  save(field);
}

/**
 * Lets the card go. Its draft comes back with it.
 * @param {HTMLFormElement} form
 */
export function setAside(form) {
  const field = fieldIn(form);
  if (field) field.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(FIELD)) save(target);
});
