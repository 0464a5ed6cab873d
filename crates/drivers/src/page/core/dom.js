// Moves through the document as it is drawn: across slots and shadow roots, closed ones included.

import { native } from "./natives.js";

export const UNDRAWN_TAGS = new Set(["script", "style", "template", "noscript", "head", "defs", "datalist", "br", "title", "desc"]);
/** @type {WeakMap<Element, ShadowRoot>} */
export const shadowRoots = new WeakMap();

/** The id by which the driver knows each frame. Where the driver assigns none, `prefix` is set and ids are made up. */
export const frameIds = { known: /** @type {WeakMap<Element, string>} */ (new WeakMap()), prefix: "", count: 0 };

/** @param {Element} frame */
export function frameIdOf(frame) {
  if (frameIds.prefix && !frameIds.known.has(frame)) frameIds.known.set(frame, `${frameIds.prefix}-${frameIds.count++}`);
  return frameIds.known.get(frame);
}

/**
 * A form's fields hide its own properties of the same names, so these two do not ask the element itself.
 * @param {Element} element
 */
export function tagOf(element) {
  return element instanceof HTMLFormElement ? "form" : element.localName;
}

/**
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
export function matchesSelector(element, selector) {
  return native.apply(native.matches, element, [selector]);
}

/**
 * The parent as drawn, across slots and shadow roots.
 * @param {Element} element
 * @returns {Element | null}
 */
export function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export function contains(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? shadowRoots.get(element);
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function drawnChildren(element) {
  const shadow = shadowOf(element);
  if (shadow) return shadow.childNodes;
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return element.childNodes;
}
