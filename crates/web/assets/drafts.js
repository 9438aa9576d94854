// What is typed and not yet sent. It lasts as long as the tab, through Back and reloading.

const FIELD = "form[method=post] input[name=words]";

const nameOf = (field) => `draft ${field.form.elements.id.value} ${field.id}`;

export const fieldIn = (element) => element.querySelector(FIELD);

// Whether the person has a draft or the caret in it.
export function isBeingWritten(element) {
  const field = fieldIn(element);
  return field !== null && (field.value !== "" || field === document.activeElement);
}

function save(field) {
  if (field.value) sessionStorage.setItem(nameOf(field), field.value);
  else sessionStorage.removeItem(nameOf(field));
}

export function restoreDrafts() {
  for (const field of document.querySelectorAll(FIELD)) {
    const draft = sessionStorage.getItem(nameOf(field));
    if (draft && !field.value) field.value = draft;
  }
}

// Leaves whatever was typed while the words were on their way.
export function clearSent(form, words) {
  const field = fieldIn(form);
  if (!field) return;
  if (field.value.startsWith(words)) field.value = field.value.slice(words.length);
  save(field);
}

// Lets the card go. Its draft comes back with it.
export function setAside(form) {
  const field = fieldIn(form);
  if (field) field.value = "";
}

document.addEventListener("input", ({ target }) => {
  if (target.matches(FIELD)) save(target);
});
