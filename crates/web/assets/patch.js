// Brings the page up to a fresh drawing by changing only what differs. A field that is never taken out of the
// document keeps its caret, its undo history and any composition that is under way.

import { all, idOf } from "./dom.js";

// The person or the script sets these, and the server knows nothing of them.
const LOCAL_ATTRIBUTES = ["open", "data-outdated", "aria-busy"];

/**
 * `kept` are elements that must stay exactly as they are. With `keepsOrder`, lists of cards are not sorted again.
 * @typedef {{ kept: Node[], keepsOrder: boolean }} Rules
 */

/** @type {(node: Node, fresh: Node, rules: Rules) => void} */
export function patch(node, fresh, rules) {
  if (rules.kept.includes(node) || node.isEqualNode(fresh)) return;
  if (!(node instanceof Element && fresh instanceof Element)) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (LOCAL_ATTRIBUTES.includes(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  patchChildren(node, fresh, rules);
}

/** @type {(parent: Element, fresh: Element, rules: Rules) => void} */
function patchChildren(parent, fresh, rules) {
  // The space between their children does not count, so that an insertion moves nothing else.
  const isList = parent.matches("main, [data-cards], .timeline, select");
  const old = [...parent.childNodes];
  const unmatched = Map.groupBy(old, keyOf);
  const wanted = [...(isList ? fresh.children : fresh.childNodes)].map((child) => {
    const twin = unmatched.get(keyOf(child))?.shift();
    if (twin) patch(twin, child, rules);
    return twin ?? child;
  });
  for (const child of [...unmatched.values()].flat()) prune(child, rules.kept);
  const remaining = [...parent.childNodes];
  const keepsOrder = rules.keepsOrder && parent.matches("main, [data-cards]");
  arrange(parent, keepsOrder ? weave(remaining, wanted) : weave(wanted, remaining));
}

/**
 * Nodes with the same key are the same thing. So a Start button never turns into Stop while it has the focus, and a
 * menu's choice never turns into its neighbour.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const id = idOf(node.matches(".row") ? node.lastElementChild : node);
  const action = node.getAttribute(node.matches("button, option") ? "value" : "name");
  return id ? `${node.nodeName}#${id}` : `${node.nodeName}.${node.getAttribute("class")} ${action}`;
}

/**
 * Removes the node, except for what must be kept of it.
 * @type {(node: ChildNode, kept: Node[]) => void}
 */
function prune(node, kept) {
  if (!kept.some((element) => node.contains(element))) node.remove();
  else if (node instanceof Element && node.matches("[data-cards]")) {
    for (const child of all(node, ":scope > :not(h2, h3)")) prune(child, kept);
  }
}

/**
 * Adds to `order` what only `others` has, each before the node that follows it there.
 * @type {(order: Node[], others: Node[]) => Node[]}
 */
function weave(order, others) {
  const woven = [...order];
  let place = woven.length;
  for (const node of others.toReversed()) {
    if (woven.includes(node)) place = woven.indexOf(node);
    else woven.splice(place, 0, node);
  }
  return woven;
}

/**
 * Moving an element takes its focus away, so the others move around it.
 * @type {(parent: Element, order: Node[]) => void}
 */
function arrange(parent, order) {
  let next = null;
  for (const node of order.toReversed()) {
    const isInPlace = node.parentNode === parent && node.nextSibling === next;
    if (!isInPlace && !node.contains(document.activeElement)) parent.insertBefore(node, next);
    next = node;
  }
}
