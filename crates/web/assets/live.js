// Follows the store, without taking away or moving what the person is busy with.

import { all, closest, first, idOf, required } from "./dom.js";
import { fieldIn, isBeingWritten, restoreDrafts } from "./drafts.js";
import { holdActionKeys } from "./keys.js";
import { patch } from "./patch.js";
import { changePage, versionOf } from "./reading.js";

const LISTED_CARD = "[data-cards] > .card";
// What a page was about may have ended. The answer then says so, and takes the place of what is shown.
const GONE = [404, 409];
const main = required("#main");
const offline = required("#offline");
const bar = required("#waiting button");

/** @type {(root: Element, element: Element) => HTMLElement | null} */
const twinIn = (root, element) => first(root, `[id="${CSS.escape(idOf(element) ?? "")}"]`);
/** @param {Response} response */
export const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// A page that opened as an error is not kept up to date. One that has become an error is.
const isLive = Boolean(main.dataset.version);

let latestLoad = 0;
let loadsAsked = 0;
let isPaused = false;
/** @type {string | null | undefined} */
let announced = main.dataset.version;
/** @type {string[]} */
let waitingIds = [];
/** @type {EventSource | undefined} */
let events;

/**
 * "store" if the person did nothing, "action" if they sent a form, and "request" if they asked to see it.
 * @typedef {"store" | "action" | "request"} Cause
 */

/**
 * @param {Cause} cause
 * @param {HTMLFormElement | null} form
 */
export async function load(cause, form = null) {
  const mine = ++latestLoad;
  const isAsked = cause !== "store";
  if (isAsked) loadsAsked++;
  // A page may name another address that draws the same part of it again.
  const page = await fetch(first(main, "[data-source]")?.dataset.source ?? location.href)
    .then((response) => (response.ok || GONE.includes(response.status) ? parse(response) : null))
    .catch(() => null);
  if (isAsked) loadsAsked--;
  if (!page || mine !== latestLoad) return;
  document.title = page.title;
  const fresh = required("#main", page);
  main.dataset.version = fresh.dataset.version;
  // A sheet or a round changes only when the person asks.
  if (!isAsked && main.querySelector("[data-still]")) showBar(versionOf(fresh) !== versionOf(main) && "This has changed");
  else changePage(() => redraw(fresh, cause, form));
  if (isAsked) catchUp();
}

/** @type {(fresh: HTMLElement, cause: Cause, form: HTMLFormElement | null) => void} */
function redraw(fresh, cause, form) {
  const isEngaged = cause !== "request" && first(main, LISTED_CARD) !== null && (scrollY > 0 || main.matches(":hover"));
  const kept = outdated(fresh, cause === "store", isEngaged, form);
  for (const element of kept) twinIn(fresh, element)?.remove();

  // What an action brings in is no news: an item that was undone, or the next of a long list.
  const arrivals = all(fresh, LISTED_CARD).filter((card) => !twinIn(main, card));
  const waiting = isEngaged ? arrivals.filter((card) => cause === "store" || waitingIds.includes(card.id)) : [];
  waitingIds = waiting.map((card) => card.id);
  for (const card of waiting) card.remove();
  showBar(waiting.length > 0 && `${waiting.length} new`);

  const before = { version: versionOf(main), focused: document.activeElement, successors: successors() };
  const hadFocus = main.contains(before.focused);
  patch(main, fresh, { kept, keepsOrder: isEngaged || cause === "action" });
  for (const emptied of all(main, "[data-cards]:not(:has(.card))")) emptied.remove();
  for (const element of [...all(main, "[data-outdated]"), ...kept]) {
    element.toggleAttribute("data-outdated", kept.includes(element));
  }
  restoreDrafts();
  if (hadFocus && !before.focused?.isConnected) {
    (before.successors.map((stop) => twinIn(main, stop)).find(Boolean) ?? main).focus({ preventScroll: true });
    holdActionKeys();
  }
  if (main.querySelector("[data-still]") && versionOf(main) !== before.version) {
    (main.querySelector(".field .chip") ?? main.querySelector("h2") ?? main).scrollIntoView({ block: "nearest" });
  }
}

/**
 * The cards and forms that stay as they are, although the fresh drawing has changed, moved or dropped them.
 * @type {(fresh: HTMLElement, isUnasked: boolean, isEngaged: boolean, sentForm: Node | null) => HTMLElement[]}
 */
function outdated(fresh, isUnasked, isEngaged, sentForm) {
  return all(main, ".card, form[method=post][id]").filter((element) => {
    const twin = twinIn(fresh, element);
    const hasLeft = !twin || idOf(twin.parentNode) !== idOf(element.parentNode);
    if (element.contains(sentForm)) return Boolean(fieldIn(element)?.value) && (hasLeft || !fieldIn(twin));
    if (isBeingWritten(element)) return hasLeft || versionOf(twin) !== versionOf(element);
    return hasLeft && isUnasked && element.matches(LISTED_CARD) && (isEngaged || element.matches(":focus-within"));
  });
}

// Where the focus may go, the best first: its own stop, those after it, and those before it.
function successors() {
  const stops = all(main, "[data-stop][id]");
  const place = stops.indexOf(closest(document.activeElement, "[data-stop]") ?? main);
  return place < 0 ? [] : [...stops.slice(place), ...stops.slice(0, place).reverse()];
}

/** @param {string | false} text */
function showBar(text) {
  bar.hidden = !text;
  bar.textContent = text || "";
}

// A load that the person asked for is never overtaken by one that they did not.
function catchUp() {
  if (isPaused || loadsAsked > 0 || announced === null) return;
  if (announced !== main.dataset.version) load("store");
  announced = null;
}

/** @type {<T>(work: () => Promise<T>) => Promise<T>} */
export async function withoutUpdates(work) {
  isPaused = true;
  latestLoad++;
  try {
    return await work();
  } finally {
    isPaused = false;
    catchUp();
  }
}

// A browser allows a site few connections, so a hidden tab gives its own up.
export function listen() {
  events?.close();
  if (document.hidden || !isLive) return;
  events = new EventSource("/events");
  events.onerror = () => changePage(() => (offline.hidden = false));
  events.onmessage = ({ data }) => {
    changePage(() => (offline.hidden = true));
    announced = data;
    catchUp();
  };
}

document.addEventListener("visibilitychange", listen);

bar.addEventListener("click", async () => {
  const ids = waitingIds;
  await load("request");
  if (document.activeElement?.matches("input")) return;
  all(main, LISTED_CARD).find((card) => ids.includes(card.id))?.focus();
  holdActionKeys();
});
