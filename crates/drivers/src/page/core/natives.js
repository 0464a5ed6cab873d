// Keeps the browser's built-ins as they were before the page ran, and hooks into its methods and events.

/** Built-ins as they were before the page, or this script, replaced them. */
export const native = {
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
  elementById: Document.prototype.getElementById,
  elementFromPoint: Document.prototype.elementFromPoint,
  post: MessagePort.prototype.postMessage,
};

/** Whether the document may run no script, as in a sandbox. No timer or listener of ours fires there either. */
export const hasNoScripting = matchMedia("(scripting: none)").matches;

/**
 * Replaces a method. A proxy keeps its name, length and "native code" look, which libraries test.
 * @type {(owner: any, name: string, apply: (original: Function, self: any, args: any[]) => any) => void}
 */
export function intercept(owner, name, apply) {
  if (typeof owner?.[name] === "function") owner[name] = new Proxy(owner[name], { apply });
}

/**
 * Listens without being counted as one of the page's listeners.
 * @type {(target: EventTarget, type: string, listener: (event: Event) => void, options?: AddEventListenerOptions) => void}
 */
export function listen(target, type, listener, options) {
  native.apply(native.listen, target, [type, listener, options]);
}

/** @type {(owner: object, name: string, follow: (self: any, result: any) => void) => void} */
export function afterCall(owner, name, follow) {
  intercept(owner, name, (original, self, args) => {
    const result = native.apply(original, self, args);
    follow(self, result);
    return result;
  });
}

/**
 * Returns JSON that a page's `toJSON` on arrays cannot change, and that holds no half of a surrogate pair.
 * @param {unknown} value
 */
export function encode(value) {
  const own = Object.getOwnPropertyDescriptor(Array.prototype, "toJSON");
  Reflect.deleteProperty(Array.prototype, "toJSON");
  const json = native.stringify(value);
  if (own) Object.defineProperty(Array.prototype, "toJSON", own);
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (escape) => (escape === "\\\\" ? escape : "\ufffd"));
}
