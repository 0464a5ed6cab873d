// Records the events that each element listens for, and the shadow roots that the page attaches.

import { safe, shadowRoots, unhidden } from "../core/dom.js";
import { afterCall, intercept, listen, native } from "../core/natives.js";
import { CAN } from "../core/widgets.js";
import { work } from "../waiting/jobs.js";
import { watchChanges } from "../waiting/volatile.js";

/** @type {Record<string, number | undefined>} */
const ABILITY_OF_EVENT = {
  click: CAN.click, mouseup: CAN.click, pointerup: CAN.click,
  mousedown: CAN.click | CAN.drag, pointerdown: CAN.click | CAN.drag,
  dblclick: CAN.doubleClick, contextmenu: CAN.rightClick,
  mouseenter: CAN.hover, mouseover: CAN.hover, pointerenter: CAN.hover, pointerover: CAN.hover,
  keydown: CAN.enter, keyup: CAN.enter, keypress: CAN.enter,
  drop: CAN.drop, dragover: CAN.drop,
};
const HANDLER_PROPERTIES = Object.entries(ABILITY_OF_EVENT).map(([type, ability]) => ({ name: `on${type}`, ability: ability ?? 0 }));

/** @type {WeakMap<object, Map<string, Set<unknown>>>} */
export const listeners = new WeakMap();
/** @type {WeakSet<object>} Where a framework listens for everything, whatever the app wants. */
const frameworkRoots = new WeakSet();
/** The property under which React keeps an element's handlers, once it has been seen. */
let reactHandlers = "";

intercept(EventTarget.prototype, "addEventListener", (original, self, args) => {
  const [type, listener] = args;
  const target = self ?? window;
  if (type === "close" && target instanceof HTMLDialogElement) work.watchesFrames = true;
  if (type === "gotpointercapture" && !(target instanceof Window)) frameworkRoots.add(target);
  if (typeof type === "string" && (Object.hasOwn(ABILITY_OF_EVENT, type) || type === "selectionchange") && listener) {
    const types = listeners.get(target) ?? new Map();
    listeners.set(target, types.set(type, (types.get(type) ?? new Set()).add(listener)));
  }
  return native.apply(original, self, args);
});

intercept(EventTarget.prototype, "removeEventListener", (original, self, args) => {
  listeners.get(self ?? window)?.get(args[0])?.delete(args[1]);
  return native.apply(original, self, args);
});

// A dialog hears that it has closed only with the next frame.
listen(window, "beforetoggle", ({ target }) => {
  if (target instanceof HTMLDialogElement && target.onclose) work.frameIsDue = true;
}, { capture: true });

afterCall(Element.prototype, "attachShadow", (host, root) => {
  shadowRoots.set(host, root);
  watchChanges(root);
});

/** @param {any} element */
export function reactPropsOf(element) {
  return reactHandlers && element[reactHandlers];
}

/**
 * The functions that handle one type of event on a target, however they were attached.
 * @type {(target: any, type: string, reactName: string) => Function[]}
 */
export function handlersOf(target, type, reactName) {
  const handlers = [safe(target)[`on${type}`], reactPropsOf(target)?.[reactName], ...(listeners.get(target)?.get(type) ?? [])];
  return handlers.filter((handler) => typeof handler === "function");
}

/** @param {Element | Document} root an element on which React listens */
function findReactHandlers(root) {
  for (const element of [...unhidden(root).children].flatMap((child) => [child, ...safe(child).children])) {
    reactHandlers ||= Object.keys(element).find((key) => key.startsWith("__reactProps$")) ?? "";
  }
}

/**
 * The abilities that a target's own listeners suggest.
 * @param {any} target
 * @param {any} own its properties
 */
export function listensFor(target, own = safe(target)) {
  if (frameworkRoots.has(target)) {
    if (!reactHandlers) findReactHandlers(target);
    return 0;
  }
  let abilities = 0;
  for (const [type, added] of listeners.get(target) ?? []) if (added.size) abilities |= ABILITY_OF_EVENT[type] ?? 0;
  for (const { name, ability } of HANDLER_PROPERTIES) if (own[name]) abilities |= ability;
  const props = reactPropsOf(target);
  for (const name in props || {}) {
    if (!name.startsWith("on") || !props[name]) continue;
    abilities |= ABILITY_OF_EVENT[name === "onDoubleClick" ? "dblclick" : name.slice(2).toLowerCase()] ?? 0;
  }
  // What hears of every way to let go of it draws a ripple, and has no menu.
  return props?.onContextMenu && props.onDragLeave && props.onTouchMove ? abilities & ~(CAN.rightClick | CAN.drag) : abilities;
}
