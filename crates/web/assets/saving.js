// Actions are saved one at a time, in the order in which they were given.

import { showCaution } from "./toast.js";

/** @type {{ source: Element, save: () => Promise<boolean> }[]} */
const queue = [];

/** @param {Element} [source] Without it, whether anything is. */
export const isSaving = (source) => queue.some((action) => !source || action.source === source);

export const hasWaitingForms = () => queue.slice(1).some(({ source }) => source.matches("form"));

/**
 * @param {Element} source The form or the link.
 * @param {() => Promise<boolean>} save Says whether it worked.
 */
export async function enqueue(source, save) {
  source.setAttribute("aria-busy", "true");
  if (queue.push({ source, save }) > 1) return;
  while (queue.length > 0) {
    const hasWorked = await queue[0].save().catch((error) => (reportError(error), false));
    // A later notice would cover the failure, and a later undo would reach past it.
    const ended = queue.splice(0, hasWorked ? 1 : queue.length);
    for (const action of ended) action.source.removeAttribute("aria-busy");
    if (ended.length > 1) showCaution("What you did next was not done, because this failed.");
  }
}

addEventListener("beforeunload", (event) => {
  if (hasWaitingForms()) event.preventDefault();
});
