// Ways to find elements that tell the type checker what they find.

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
export const all = (root, selector) => [...root.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

/** @type {(root: ParentNode, selector: string) => HTMLElement | null} */
export const first = (root, selector) => root.querySelector(selector);

/** @type {(target: EventTarget | null, selector: string) => HTMLElement | null} */
export const closest = (target, selector) => (target instanceof Element ? target.closest(selector) : null);

/**
 * For what every page has.
 * @param {string} selector
 * @param {ParentNode} root
 */
export function required(selector, root = document) {
  const element = first(root, selector);
  if (!element) throw new Error(`The page lacks ${selector}.`);
  return element;
}

/**
 * A form's `id` property is its field of that name.
 * @param {Node | null} node
 */
export const idOf = (node) => (node instanceof Element ? node.getAttribute("id") : null);

/** @param {Element} element */
export function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}
