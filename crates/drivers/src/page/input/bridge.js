// Does in the page what WebDriver has no command or event for. It does nothing until a driver calls `openBridge`.

import { attributeOf, frameIds, safe, unhidden } from "../core/dom.js";
import { elementAt } from "../core/geometry.js";
import { encode, intercept, listen, native } from "../core/natives.js";
import { work } from "../waiting/jobs.js";
import { aim } from "./targeting.js";
/** @import { Point } from "../core/widgets.js" */

/** @typedef {{ isThrown: boolean, message: string, stack: string, loading: boolean }} PageError */

const bridge = {
  isOpen: false,
  /** When the document began to make way for another, or asked for a window. */
  leftAt: -Infinity,
  openedAt: -Infinity,
  /** @type {PageError[]} */
  errors: [],
  /** @type {string[]} The addresses to which it has kept the page from going. */
  stopped: [],
  /** @type {string[]} Those to which `write_blocker.js` has kept it from writing. */
  blockedWrites: [],
  /** @type {HTMLInputElement | null} The file input that has asked for a chooser. */
  chooser: null,
};

const MOST_ERRORS = 40;

/**
 * @param {string[] | null} origins those to which links and forms may lead, unless the driver sees to that
 * @param {(errors: string) => void} [report] takes those that nobody has fetched when the document goes
 */
export function openBridge(origins, report) {
  if (bridge.isOpen) return;
  const begin = () => {
    frameIds.prefix = Math.random().toString(36).slice(2);
    Object.assign(bridge, { isOpen: true, leftAt: -Infinity });
  };
  begin();
  listen(window, "pageshow", (event) => /** @type {PageTransitionEvent} */ (event).persisted && begin());
  listen(window, "beforeunload", () => void (bridge.leftAt = native.now()));
  listen(window, "pagehide", () => bridge.errors.length && report?.(encode(bridge.errors.splice(0))));
  // The browser's own menu would take the input that follows.
  listen(window, "contextmenu", (event) => listen(window, "contextmenu", () => event.preventDefault(), { once: true }), { capture: true });
  intercept(console, "debug", (original, self, args) => {
    if (args[0] === "statewalk blocked a write to") bridge.blockedWrites.push(args[1]);
    return native.apply(original, self, args);
  });
  collectErrors();
  takeOverChoosers();
  guardNavigation(origins);
}

/**
 * A server may run this script with built-ins of its own, which the page's errors are no instances of.
 * @param {unknown} value
 */
function isError(value) {
  return /Error|Exception/.test(Object.prototype.toString.call(value));
}

/** @param {unknown} value */
function describe(value) {
  try {
    return typeof value === "object" && value && !isError(value) ? native.stringify(value) : String(value);
  } catch {
    return typeof value;
  }
}

function collectErrors() {
  const addError = (/** @type {boolean} */ isThrown, /** @type {string} */ message, /** @type {unknown} */ stack) => {
    if (bridge.errors.length < MOST_ERRORS) bridge.errors.push({ isThrown, message: message.slice(0, 1000), stack: String(stack ?? ""), loading: !work.touched });
  };
  listen(window, "error", (event) => {
    // Of a script from another origin, the browser reports only "Script error.".
    if (!(event instanceof ErrorEvent) || !event.lineno) return;
    const { error, filename, lineno, colno } = event;
    const message = isError(error) ? String(error) : `Uncaught ${error === null ? event.message : describe(error)}`;
    addError(true, message, error?.stack || `@${filename}:${lineno}:${colno}`);
  });
  listen(window, "unhandledrejection", (event) => {
    const { reason } = /** @type {PromiseRejectionEvent} */ (event);
    addError(true, isError(reason) ? String(reason) : `Uncaught (in promise) ${describe(reason)}`, reason?.stack);
  });
  intercept(console, "error", (original, self, args) => {
    const [template = "", ...values] = args.map(describe);
    const filled = template.replace(/%[sdifoOc]/g, (mark) => (values.length ? values.splice(0, 1).filter(() => mark !== "%c").join() : mark));
    addError(false, [filled, ...values].join(" "), new Error().stack);
    return native.apply(original, self, args);
  });
}

/** A real chooser is out of a driver's reach, and a remote browser cannot read its files. */
function takeOverChoosers() {
  listen(window, "click", (event) => {
    const [input] = event.composedPath();
    if (!(input instanceof HTMLInputElement) || input.type !== "file") return;
    event.preventDefault();
    bridge.chooser = input;
  }, { capture: true });
  for (const method of ["click", "showPicker"]) {
    intercept(method === "click" ? HTMLElement.prototype : HTMLInputElement.prototype, method, (original, self, args) => {
      if (self instanceof HTMLInputElement && self.type === "file") bridge.chooser = self;
      else native.apply(original, self, args);
    });
  }
}

/** @param {string[] | null} origins */
function guardNavigation(origins) {
  const leads = (/** @type {string} */ address, /** @type {string} */ target) => {
    const { baseURI } = unhidden(document);
    const url = URL.canParse(address, baseURI) ? new URL(address, baseURI) : null;
    const isStopped = Boolean(origins && url?.protocol.startsWith("http") && !origins.includes(url.origin));
    if (isStopped) bridge.stopped.push(String(url));
    else if (target === "_blank") bridge.openedAt = native.now();
    return !isStopped;
  };
  listen(window, "click", (event) => {
    const link = event.composedPath().find((each) => each instanceof HTMLAnchorElement);
    if (link && !leads(link.href, link.target)) event.preventDefault();
  }, { capture: true });
  listen(window, "submit", (event) => {
    const form = /** @type {Element} */ (event.target);
    if (!leads(attributeOf(form, "action") ?? "", attributeOf(form, "target") ?? "")) event.preventDefault();
  }, { capture: true });
  intercept(window, "open", (original, self, args) => (leads(String(args[0] ?? ""), "") ? native.apply(original, self, args) : null));
  const { navigation } = /** @type {any} */ (window);
  if (!origins || !navigation || window !== window.top) return;
  listen(navigation, "navigate", (/** @type {any} */ event) => leads(event.destination.url, "") || event.preventDefault());
}

/** Reports what a driver would otherwise learn from the browser's events. */
export function pageStatus() {
  const { navigation } = /** @type {any} */ (window);
  const age = (/** @type {number} */ time) => Math.min(native.now() - time, 1e9);
  return {
    // The prefix tells this document from any other.
    document: frameIds.prefix,
    url: location.href,
    origin: window.origin,
    state: unhidden(document).readyState,
    age: age(0),
    sinceLeaving: age(bridge.leftAt),
    sinceOpening: age(bridge.openedAt),
    previous: navigation?.entries?.()[navigation.currentEntry?.index - 1]?.url ?? "",
    accept: bridge.chooser?.accept,
    errors: bridge.errors.splice(0),
    stopped: bridge.stopped.splice(0),
    blockedWrites: bridge.blockedWrites.splice(0),
  };
}

/** @type {(name: string, type: string, bytes: number[]) => void} */
export function chooseFile(name, type, bytes) {
  const [input, chosen] = [bridge.chooser, new DataTransfer()];
  bridge.chooser = null;
  if (!input) return;
  chosen.items.add(new File([new Uint8Array(bytes)], name, { type }));
  input.files = chosen.files;
  for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind, { bubbles: true }));
}

/** @type {(index: number, name: string, type: string, bytes: number[]) => boolean} */
export function dropFile(index, name, type, bytes) {
  const [at, dataTransfer] = [aim(index, false), new DataTransfer()];
  if (!at) return false;
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
  const event = { bubbles: true, cancelable: true, composed: true, clientX: at.x, clientY: at.y, dataTransfer };
  for (const kind of ["dragenter", "dragover", "drop"]) safe(elementAt(at))?.dispatchEvent(new DragEvent(kind, event));
  return true;
}

/** @param {string} text */
export function insertText(text) {
  return unhidden(document).execCommand("insertText", false, text);
}

/**
 * Pointer actions begin no HTML drag, so its events are made up. Returns whether the part is dragged in that way.
 * @type {(index: number, by: Point) => boolean}
 */
export function dragAsHtml(index, by) {
  const [from, dataTransfer] = [aim(index, false), new DataTransfer()];
  const dragged = from && safe(elementAt(from))?.closest("[draggable=true]");
  if (!from || !dragged) return false;
  const to = { x: from.x + by.x, y: from.y + by.y };
  const fire = (/** @type {Element | null} */ target, /** @type {string} */ type, /** @type {Point} */ { x, y }) =>
    safe(target)?.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, dataTransfer }));
  if (!fire(dragged, "dragstart", from)) return false;
  fire(elementAt(to), "dragenter", to);
  fire(elementAt(to), fire(elementAt(to), "dragover", to) ? "dragleave" : "drop", to);
  fire(dragged, "dragend", to);
  return true;
}

/**
 * Forgets all that scripts of this origin have stored, and stores the items in its place. Returns whether a service
 * worker controls the page.
 * @param {[string, string][]} items
 */
export async function clearStorage(items) {
  const tasks = [
    () => (window.name = ""),
    () => sessionStorage.clear(),
    () => localStorage.clear(),
    () => items.forEach(([name, value]) => localStorage.setItem(name, value)),
    async () => (await indexedDB.databases()).forEach(({ name }) => name && indexedDB.deleteDatabase(name)),
    async () => native.Promise.all((await caches.keys()).map((name) => caches.delete(name))),
    async () => native.Promise.all((await navigator.serviceWorker.getRegistrations()).map((each) => each.unregister())),
    async () => {
      const folder = /** @type {any} */ (await navigator.storage.getDirectory());
      for await (const name of folder.keys()) await folder.removeEntry(name, { recursive: true });
    },
  ];
  // An origin may lack any of these.
  await native.Promise.allSettled(tasks.map(async (task) => task()));
  return hasServiceWorker();
}

function hasServiceWorker() {
  try {
    return Boolean(navigator.serviceWorker?.controller);
  } catch {
    // A sandboxed page may not ask.
    return false;
  }
}

/** Reloads a page that a service worker controls, and returns whether it did. Firefox's own command goes round the worker. */
export function reloadThroughWorker() {
  if (hasServiceWorker()) location.reload();
  return hasServiceWorker();
}
