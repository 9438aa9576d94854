// Sends forms without leaving the page, and only when the person can have meant what they would do.

import { clearSent, setAside } from "./drafts.js";
import { load, parse, withoutUpdates } from "./live.js";
import { hasJustMoved, isRead, revealWords } from "./reading.js";
import { showCaution, showNotice, showProblem, showsProblem } from "./toast.js";

const SEARCH_DELAY_MS = 150;
const VERBS_WITHOUT_WORDS = /^(snooze|dismiss|reopen)/;

let isPosting = false;
let searchTimer;

function go(url) {
  history.replaceState(null, "", url);
  load("request");
}

function filter(form, button) {
  go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form, button))}`);
}

async function post(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch("/act", { method: "POST", body }).catch(() => null);
  if (!response) return showProblem("That was not saved: owed serve is not running.");
  const page = await parse(response);
  const notice = page.querySelector(".notice");
  if (notice) showNotice(notice);
  else showProblem(page.body.textContent);
  if (response.ok && VERBS_WITHOUT_WORDS.test(body.get("do"))) setAside(form);
  else if (response.ok) clearSent(form, body.get("words") ?? "");
  await load("action", form);
}

// Why the form must not be sent now, if there is a reason.
function objection(form) {
  if (isPosting) return "Nothing was done: the last action is still being saved.";
  // The hidden form is the plain undo, which would reach past the action that failed.
  if (form.hidden && showsProblem()) return "Nothing was undone: your last action changed nothing.";
  return isRead(form) ? null : "Nothing was done: that has only just come into view. Read it, and try again.";
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" && !form.matches("[data-instant]")) return;
  event.preventDefault();
  if (form.method !== "post") return filter(form, event.submitter);
  const reason = objection(form);
  if (reason) {
    revealWords(form);
    return showCaution(reason);
  }
  isPosting = true;
  withoutUpdates(() => post(form, event.submitter)).finally(() => (isPosting = false));
});

// `detail` counts the pointer's clicks in a row, and is 0 for a key.
document.addEventListener("click", (event) => {
  const button = event.target.closest("form[method=post] button");
  if (!button || event.detail === 0) return;
  if (event.detail > 1) event.preventDefault();
  else if (hasJustMoved(button)) {
    event.preventDefault();
    showCaution("Nothing was done: that had just moved under the pointer. Look again, and click.");
  }
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-in-place]");
  if (!link || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  go(link.href);
});

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-instant]")) return;
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => filter(target.form), SEARCH_DELAY_MS);
});
