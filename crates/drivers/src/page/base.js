// What every part of the page script shares. The parts are joined in one function, in the order that
// mod.rs gives, and run before any script of the page.

/** Built-ins as they were before the page, or this script, replaced them. */
const native = {
  Promise,
  IntersectionObserver,
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  now: performance.now.bind(performance),
  style: window.getComputedStyle.bind(window),
  stringify: JSON.stringify,
  apply: Reflect.apply,
  source: Function.prototype.toString,
  listen: EventTarget.prototype.addEventListener,
  matches: Element.prototype.matches,
  post: MessagePort.prototype.postMessage,
};

/** Whether the document may run no script, as in a sandbox. No timer or listener of ours fires there either. */
const isFrozen = matchMedia("(scripting: none)").matches;

/** The bits of `Abilities` in the `ui` crate. */
const CAN = {
  click: 1, doubleClick: 2, rightClick: 4, hover: 8, type: 16, enter: 32,
  select: 64, slide: 128, drag: 256, drop: 512, scroll: 1024, upload: 2048,
};

/**
 * A `Widget` of the `ui` crate, and for a frame the id that the driver gave it.
 * @typedef {object} Widget
 * @property {string} role
 * @property {number} [depth]
 * @property {string} [name]
 * @property {string} [hint]
 * @property {number} [level]
 * @property {string} [value]
 * @property {string} [link]
 * @property {string} [media_type]
 * @property {string[]} [clues]
 * @property {number} can
 * @property {number} might
 * @property {boolean} [disabled]
 * @property {boolean} [covered]
 * @property {boolean} [checked]
 * @property {boolean} [expanded]
 * @property {boolean} [selected]
 * @property {boolean} [modal]
 * @property {boolean} [submits]
 * @property {boolean} [volatile]
 * @property {string[]} [keys]
 * @property {object} [field]
 * @property {number[]} [bounds]
 * @property {string[]} [ids]
 * @property {string} [frame]
 */

/**
 * A widget with the element that a gesture is aimed at.
 * @typedef {object} Part
 * @property {Element} element
 * @property {Widget} widget
 * @property {Part[]} parts
 * @property {Box} view the area in which the element is not clipped
 * @property {Element} [input] the field itself, where the pointer goes to its label
 * @property {boolean} [onTop] whether the pointer was seen to reach it
 */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {{ x: number, y: number }} Point */

/**
 * Replaces a method. A proxy keeps its name, length and "native code" look, which libraries test.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => any} apply
 */
function intercept(owner, name, apply) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply });
}

/**
 * Listens without being counted as one of the page's listeners.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: Event) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
function overhear(target, type, listener, options) {
  native.apply(native.listen, target, [type, listener, options]);
}

/**
 * One short line, without the private characters of icon fonts.
 * @param {string | null | undefined} text
 */
function tidy(text, limit = 100) {
  if (!text) return "";
  const line = text.slice(0, 2000).replace(/[\s\u200b\ue000-\uf8ff]+/g, " ").trim();
  return line.slice(0, limit);
}

/**
 * A form's fields hide its own properties of the same names, so these two do not ask the element itself.
 * @param {Element} element
 */
function tagOf(element) {
  return element instanceof HTMLFormElement ? "form" : element.localName;
}

/**
 * @param {Element} element
 * @param {string} selector
 * @returns {boolean}
 */
function fitsSelector(element, selector) {
  return native.apply(native.matches, element, [selector]);
}

/**
 * The parent as drawn, across slots and shadow roots.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  return element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

/**
 * Parts and all that they hold, parents first.
 * @param {Part[]} parts
 * @param {Part[]} [list]
 */
function everyPart(parts, list = []) {
  for (const part of parts) {
    list.push(part);
    everyPart(part.parts, list);
  }
  return list;
}

/** @param {Widget} widget */
function isControl(widget) {
  return (widget.can & ~(CAN.drop | CAN.scroll)) !== 0 || widget.field !== undefined;
}
