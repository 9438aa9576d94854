// Sends forms without leaving the page, and only when the person can have meant what they would do.

import { closest, first } from "./dom.js";
import { clearSent, setAside } from "./drafts.js";
import { load, parse, withoutUpdates } from "./live.js";
import { hasJustMoved, isRead, revealWords } from "./reading.js";
import { enqueue, hasWaitingForms, isSaving } from "./saving.js";
import { releaseUndoKey, showCaution, showNotice, showProblem, showsProblem } from "./toast.js";

const SEARCH_DELAY_MS = 150;
const VERBS_WITHOUT_WORDS = /^(snooze|dismiss|reopen)/;

let searchTimer = 0;

/** @type {(form: HTMLFormElement, button?: HTMLElement | null) => URLSearchParams} */
const fieldsOf = (form, button) =>
  new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));

/** @param {string} url */
function go(url) {
  history.replaceState(null, "", url);
  load("request");
}

/** @type {(form: HTMLFormElement, button?: HTMLElement | null) => void} */
function filter(form, button) {
  go(`${form.getAttribute("action")}?${fieldsOf(form, button)}`);
}

/** @type {(form: HTMLFormElement, body: URLSearchParams) => Promise<boolean>} */
async function post(form, body) {
  const response = await fetch("/act", { method: "POST", body }).catch(() => null);
  if (!response) {
    showProblem("That was not saved: owed serve is not running.");
    return false;
  }
  const page = await parse(response);
  const notice = first(page, ".notice");
  if (notice) showNotice(notice);
  else showProblem(page.body.textContent);
  if (hasWaitingForms()) releaseUndoKey();
  if (response.ok && VERBS_WITHOUT_WORDS.test(body.get("do") ?? "")) setAside(form);
  else if (response.ok) clearSent(form, body.get("words") ?? "");
  await load("action", form);
  // A notice that asks for confirmation is no failure, and its buttons may already have been pressed.
  return !showsProblem();
}

/**
 * Why the form must not be sent now, if there is a reason.
 * @param {HTMLFormElement} form
 */
function objection(form) {
  if (isSaving(form)) return "Nothing was done: your last action on that is still being saved.";
  // The hidden form is the plain undo, which would reach past the action that failed.
  if (form.hidden && !isSaving() && showsProblem()) return "Nothing was undone: your last action changed nothing.";
  return isRead(form) ? null : "Nothing was done: that has only just come into view. Read it, and try again.";
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || (form.method !== "post" && !form.matches("[data-instant]"))) return;
  event.preventDefault();
  if (form.method !== "post") return filter(form, event.submitter);
  const reason = objection(form);
  if (reason) {
    revealWords(form);
    return showCaution(reason);
  }
  // The fields are read now, so an action that waits its turn still applies only to what was shown.
  const body = fieldsOf(form, event.submitter);
  releaseUndoKey();
  enqueue(form, () => withoutUpdates(() => post(form, body)));
});

// `detail` counts the pointer's clicks in a row, and is 0 for a key.
document.addEventListener("click", (event) => {
  const button = closest(event.target, "form[method=post] button");
  if (!button || event.detail === 0) return;
  if (event.detail > 1) event.preventDefault();
  else if (hasJustMoved(button)) {
    event.preventDefault();
    showCaution("Nothing was done: that had just moved under the pointer. Look again, and click.");
  }
});

document.addEventListener("click", (event) => {
  const link = closest(event.target, "a[href]");
  if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey || event.shiftKey) return;
  if (link.matches("[data-in-place]")) {
    event.preventDefault();
    go(link.href);
  } else if (isSaving()) {
    // Leaving now would lose the actions that wait, and the news that one has failed.
    event.preventDefault();
    enqueue(link, async () => (location.assign(link.href), true));
  }
});

document.addEventListener("input", ({ target }) => {
  const form = closest(target, "form[data-instant]");
  if (!(form instanceof HTMLFormElement)) return;
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => filter(form), SEARCH_DELAY_MS);
});
