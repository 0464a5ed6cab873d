// Moves through the document as it is drawn: across slots and shadow roots, closed ones included.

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

/** @type {ProxyHandler<object>} */
const BYPASS_NAMES = {
  get(node, name) {
    const value = Reflect.get(Reflect.getPrototypeOf(node) ?? node, name, node);
    const isMethod = typeof value === "function" && !String(name).startsWith("on");
    return isMethod ? value.bind(node) : value;
  },
};

/** @type {<T extends object>(node: T) => T} Like `safe`, for the document. Forms and images hide its properties. */
export const unhidden = (node) => /** @type {any} */ (new Proxy(node, BYPASS_NAMES));

/**
 * Gives access to a node's DOM properties. A form's fields hide the properties that have their names (`<input name="id">`
 * hides `form.id`), so write `safe(element).id` wherever the element may be a form. Do not keep or compare the result.
 * @template T
 * @param {T} node
 * @returns {T}
 */
export function safe(node) {
  return node instanceof HTMLFormElement ? unhidden(node) : node;
}

/**
 * A method or a getter of elements as a plain function, which no field can hide. The walk calls these for every element,
 * and they take half the time of a call through `safe`.
 * @type {(name: string) => (element: Element, ...args: string[]) => any}
 */
function uncurried(name) {
  const { value, get } = Object.getOwnPropertyDescriptor(Element.prototype, name) ?? {};
  return Function.prototype.call.bind(get ?? value);
}

/** @type {(element: Element, name: string) => string | null} */
export const attributeOf = uncurried("getAttribute");
/** @type {(element: Element) => DOMRect} */
export const boxOf = uncurried("getBoundingClientRect");
/** @type {(element: Element) => string} */
export const tagOf = uncurried("localName");
/** @type {(element: Element, selector: string) => boolean} */
export const matchesSelector = uncurried("matches");
/** @type {(element: Element) => number} */
export const childCountOf = uncurried("childElementCount");
/** @type {(element: Element) => ShadowRoot | null} */
const openShadowOf = uncurried("shadowRoot");

/**
 * The parent as drawn, across slots and shadow roots.
 * @type {(element: Element) => Element | null}
 */
export function parentOf(element) {
  const own = safe(element);
  return own.assignedSlot ?? own.parentElement ?? (own.parentNode instanceof ShadowRoot ? own.parentNode.host : null);
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
export function contains(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/** @param {Element} element */
export function shadowOf(element) {
  return openShadowOf(element) ?? shadowRoots.get(element);
}

/** @type {(element: Element) => ArrayLike<Node> & Iterable<Node>} */
export function drawnChildren(element) {
  const shadow = shadowOf(element);
  if (shadow) return shadow.childNodes;
  const tag = tagOf(element);
  if (tag === "slot" && element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (tag === "details" && element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return safe(element).childNodes;
}
