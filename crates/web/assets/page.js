// Makes the page live and quick to use. The forms and links also work without it.
"use strict";

const SEARCH_DELAY_MS = 150;
const TOAST_MS = 12000;
const main = document.getElementById("main");
const toast = document.getElementById("toast");
const offline = document.getElementById("offline");
const stops = () => [...main.querySelectorAll("[data-stop]")];
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

let drawn = main.innerHTML;
let latestLoad = 0;
let isPosting = false;
let searchTimer, toastTimer, events;

// Replaces the content, keeping what is typed, unfolded and focused.
function replaceContent(fresh) {
  const active = document.activeElement;
  const hadFocus = main.contains(active) && active !== main;
  const stop = active.closest("[data-stop]");
  const place = stops().indexOf(stop);
  const { selectionStart, selectionEnd } = active;
  const old = [...main.querySelectorAll("input[id], select[id], details[id]")];
  const scrolled = [...main.querySelectorAll(".scroll[id]")].map(({ id, scrollLeft }) => [id, scrollLeft]);
  main.replaceChildren(...fresh.childNodes);
  for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
  for (const element of old) {
    const twin = document.getElementById(element.id);
    if (!twin) continue;
    if (element.matches("details")) twin.open = element.open;
    else twin.value = element.value;
  }
  if (!hadFocus) return;
  const same = document.getElementById(active.id);
  const next = same ?? document.getElementById(stop?.id) ?? stops()[place] ?? (stop && stops().at(-1)) ?? main;
  next.focus({ preventScroll: true });
  if (same && selectionStart != null) same.setSelectionRange(selectionStart, selectionEnd);
}

// `isAsked` says that the person caused it. A sheet or round never changes under them otherwise.
async function load(isAsked) {
  const mine = ++latestLoad;
  const response = await fetch(location.href).catch(() => null);
  const page = response?.ok ? await parse(response) : null;
  if (!page || mine !== latestLoad) return;
  const fresh = page.getElementById("main");
  if (!isAsked && (main.querySelector("[data-still]") || main.querySelector("select:focus, [type=datetime-local]:focus"))) return;
  document.title = page.title;
  main.dataset.version = fresh.dataset.version;
  if (fresh.innerHTML === drawn) return;
  drawn = fresh.innerHTML;
  replaceContent(fresh);
}

function go(url) {
  history.replaceState(null, "", url);
  load(true);
}

async function post(form, button) {
  isPosting = true;
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetch("/act", { method: "POST", body });
    const page = await parse(response);
    toast.replaceChildren(page.querySelector(".notice") ?? problem(page.body.textContent));
    if (response.ok) form.reset();
    await load(true);
  } catch {
    toast.replaceChildren(problem("That was not saved: owed serve is not running."));
  } finally {
    isPosting = false;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => toast.classList.add("past"), TOAST_MS);
    toast.classList.remove("past");
  }
}

function problem(textContent) {
  return Object.assign(document.createElement("p"), { className: "notice problem", textContent });
}

function filter(form, button) {
  go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form, button))}`);
}

// A browser allows a site few connections, so a hidden tab gives its own up.
function listen() {
  events?.close();
  if (document.hidden || !main.dataset.version) return;
  events = new EventSource("/events");
  events.onerror = () => (offline.hidden = false);
  events.onmessage = ({ data }) => {
    offline.hidden = true;
    if (data !== main.dataset.version && !isPosting) load(false);
  };
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" && !form.matches("[data-instant]")) return;
  event.preventDefault();
  if (form.method !== "post") filter(form, event.submitter);
  else if (!isPosting) post(form, event.submitter);
});

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-instant]")) return;
  clearTimeout(searchTimer);
  searchTimer = setTimeout(() => filter(main.querySelector("[data-instant]")), SEARCH_DELAY_MS);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-in-place]");
  if (!link || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  go(link.href);
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const stop = target.closest("[data-stop]");
  if (event.metaKey || event.ctrlKey || event.altKey) return;
  if (target.matches("input, select, textarea")) {
    if (key === "Escape") (stop ?? main).focus({ preventScroll: true });
    return;
  }
  if (key === "j" || key === "k") {
    const all = stops();
    const inView = all.find((each) => each.getBoundingClientRect().top >= 0);
    (stop ? all[all.indexOf(stop) + (key === "j" ? 1 : -1)] : inView)?.focus();
    return;
  }
  // A key that is held down must not run through the whole inbox.
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const control = stop?.querySelector(selector) ?? document.querySelector(`${selector}:not([data-stop] *)`);
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
});

document.addEventListener("visibilitychange", listen);

// The cookie has the token now, so it need not stay on show.
const address = new URL(location.href);
address.searchParams.delete("token");
history.replaceState(null, "", address);
listen();
