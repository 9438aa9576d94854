// Knows whether the person can have read what a form is about, and seen where its buttons are.

import { all, isOnScreen } from "./dom.js";

const FORM = "form[method=post]:not([hidden])";
const BUTTON = `${FORM} button`;

// Longer than a double click, and than it takes to stop a hand that is already moving.
export const REACTION_MS = 700;
const READING_MS_PER_CHARACTER = 2;
const READING_MS_MAX = 1500;

/**
 * By the element that holds a form's words: its version, since when it is in view, and whether it was read before.
 * @type {Map<Element, { version: string, since: number | null, wasRead: boolean }>}
 */
const readings = new Map();
/** @type {WeakMap<Element, number>} */
const movedAt = new WeakMap();

/** @param {Element} form */
const wordsOf = (form) => form.querySelector(".words") ?? form;
/** @param {Element} words */
const readingMs = (words) => Math.min(REACTION_MS + words.textContent.length * READING_MS_PER_CHARACTER, READING_MS_MAX);

/**
 * The hidden fields name what a form showed.
 * @param {Element} element
 */
export const versionOf = (element) => all(element, "[type=hidden]").map((field) => field.getAttribute("value")).join();

/** @param {Element} words */
function hasBeenRead(words) {
  const { wasRead = false, since = null } = readings.get(words) ?? {};
  return wasRead || (since !== null && performance.now() - since >= readingMs(words));
}

/** @type {(words: Element, isInView: boolean) => void} */
function noteInView(words, isInView) {
  const reading = readings.get(words);
  if (!reading) return;
  reading.wasRead = hasBeenRead(words);
  reading.since = isInView ? (reading.since ?? performance.now()) : null;
}

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) noteInView(target, isIntersecting && !document.hidden);
});

/**
 * An observer reports at once on what it starts to observe.
 * @param {Element} words
 */
function observeAfresh(words) {
  observer.unobserve(words);
  observer.observe(words);
}

/** @param {HTMLFormElement} form */
export function isRead(form) {
  return form.hidden || hasBeenRead(wordsOf(form));
}

/** @param {Element} button */
export function hasJustMoved(button) {
  return performance.now() - (movedAt.get(button) ?? -Infinity) < REACTION_MS;
}

/** @param {Element} form */
export function revealWords(form) {
  if (!isOnScreen(wordsOf(form))) changePage(() => wordsOf(form).scrollIntoView({ block: "nearest" }));
}

// Starts the reading of each form that is new or has changed.
export function watchForms() {
  for (const words of readings.keys()) {
    if (words.isConnected) continue;
    readings.delete(words);
    observer.unobserve(words);
  }
  for (const form of document.querySelectorAll(FORM)) {
    const [words, version] = [wordsOf(form), versionOf(form)];
    if (readings.get(words)?.version === version) continue;
    if (readings.has(words)) dimButtons(form, readingMs(words));
    readings.set(words, { version, since: null, wasRead: false });
    observeAfresh(words);
  }
}

/** @type {(form: Element, duration: number) => void} */
function dimButtons(form, duration) {
  for (const button of form.querySelectorAll("button")) button.animate({ opacity: [0.4, 0.4] }, duration);
}

/**
 * Whatever may move or alter a form goes through here.
 * @param {() => void} change
 */
export function changePage(change) {
  /** @param {Element} button */
  const placeOf = (button) => {
    const { x, y } = button.getBoundingClientRect();
    return `${Math.round(x)} ${Math.round(y)}`;
  };
  const places = new Map([...document.querySelectorAll(BUTTON)].map((button) => [button, placeOf(button)]));
  change();
  for (const button of document.querySelectorAll(BUTTON)) {
    if (places.get(button) !== placeOf(button)) movedAt.set(button, performance.now());
  }
  watchForms();
}

document.addEventListener("visibilitychange", () => {
  for (const words of readings.keys()) {
    noteInView(words, false);
    observeAfresh(words);
  }
});
