// Collects keywords that say what a control or a form does, whatever the language of the page: the address that it
// sends to, and its ids, classes, icons and handlers. The account guard reads them.

import { attributeOf, matchesSelector, safe, tagOf } from "../core/dom.js";
import { native } from "../core/natives.js";
import { isControl, oneLine } from "../core/widgets.js";
import { handlersOf } from "./listeners.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** Classes, icons and functions are many, so only those that may matter to the guard are kept. */
const RELEVANT = /delet|remov|destroy|deactiv|trash|danger|destruct|negative|\bred\b|user|person|account|profile|passw|mail|envelope|2fa|mfa|otp|factor|(log|sign).?(in|out|off)|moon|\bsun|palette|bell|camera|download|search|copy/i;
const ADDRESS_ATTRIBUTE = /^(formaction|action|(data-)?hx-(post|put|patch|delete)|data-(url|href|link|action|endpoint))$/;
const NAME_ATTRIBUTE = /^(id|name|data-(action|act|do|cmd|op|icon|test-?id|(turbo-)?(method|confirm)|modal|(bs-)?target)|hx-confirm|wire:\w+|ng-click|@click|x-on:click)$/;
/** The hidden fields by which a form says what to do, and to whom. */
const COMMAND_FIELD = /^_?(method|action|do|op|cmd|intent|u?id|user_?(id|name)?)$/i;
/** A longer handler is likely to serve many controls. */
const LONGEST_HANDLER = 500;
const MOST_KEYWORDS = 12;

/** @type {WeakMap<Function, string[]>} */
const handlerKeywords = new WeakMap();

/**
 * The path, query and fragment of an address.
 * @param {string} address
 */
function pathOf(address) {
  const base = Reflect.get(Node.prototype, "baseURI", document);
  const url = URL.canParse(address, base) ? new URL(address, base) : null;
  return url?.protocol.startsWith("http") ? url.pathname + url.search + url.hash : "";
}

/**
 * The addresses, the DELETE method, the questions and the relevant calls in a short piece of code.
 * @param {string} code
 * @param {boolean} followsCalls whether the global functions that it calls are read too
 * @returns {string[]}
 */
function keywordsInCode(code, followsCalls) {
  if (code.length > LONGEST_HANDLER) return [];
  const keywords = [];
  for (const [, asks, , text, joined] of code.matchAll(/(confirm\(\s*)?(["'`])(.*?)\2(\s*\+)?/g)) {
    // What is joined to an address is the id of something.
    if (text.startsWith("/")) keywords.push(text.replace(/\$\{.*?\}/g, "0") + (joined ? "0" : ""));
    else if (asks || /^delete$/i.test(text)) keywords.push(text);
  }
  for (const [, dot, name] of code.matchAll(/(\.?)([\w$]+)\(/g)) {
    if (RELEVANT.test(name) && !/^remove(Child|Attribute|EventListener|Item|Class)?$/.test(name)) keywords.push(name);
    const called = followsCalls && !dot && Object.getOwnPropertyDescriptor(window, name)?.value;
    if (typeof called === "function") keywords.push(...keywordsInCode(native.apply(native.source, called, []), false));
  }
  return keywords;
}

/** @type {(element: any) => string[]} */
function keywordsInHandlers(element) {
  return [...handlersOf(element, "click", "onClick"), ...handlersOf(element, "submit", "onSubmit")].flatMap((handler) => {
    const keywords = handlerKeywords.get(handler) ?? keywordsInCode(native.apply(native.source, handler, []), true);
    handlerKeywords.set(handler, keywords);
    return keywords;
  });
}

/** @type {(element: Element) => string[]} */
function keywordsInAttributes(element) {
  const keywords = [];
  for (const name of safe(element).getAttributeNames()) {
    const value = attributeOf(element, name) ?? "";
    if (name === "class") {
      if (RELEVANT.test(value)) keywords.push(...value.split(/\s+/).filter((each) => RELEVANT.test(each) && !/[:[]/.test(each)));
    } else if (ADDRESS_ATTRIBUTE.test(name) && (name !== "data-action" || value.startsWith("/"))) {
      keywords.push(value && pathOf(value), name.endsWith("delete") ? "DELETE" : "");
    } else if (NAME_ATTRIBUTE.test(name) && (RELEVANT.test(value) || !/\d/.test(value))) {
      keywords.push(value);
    }
  }
  return keywords;
}

/** @type {(control: Element) => string[]} */
function keywordsInIcons(control) {
  if (!safe(control).firstElementChild && tagOf(control) !== "img") return [];
  const icons = [control, ...safe(control).querySelectorAll("i, span, svg, use, img")].slice(0, 6);
  return icons.flatMap((icon) => {
    const file = matchesSelector(icon, "use, img") ? (attributeOf(icon, "src") ?? attributeOf(icon, "href") ?? attributeOf(icon, "xlink:href")) : null;
    const picture = file && !file.startsWith("data:") ? file.slice(file.lastIndexOf("/") + 1) : "";
    return [picture, ...(icon === control ? [] : keywordsInAttributes(icon))].filter((keyword) => RELEVANT.test(keyword));
  });
}

/** @type {(form: Element) => string[]} */
function keywordsOfForm(form) {
  const hidden = /** @type {HTMLInputElement[]} */ ([...safe(form).querySelectorAll("input[type=hidden]")]);
  const commands = hidden.filter(({ name, value }) => COMMAND_FIELD.test(name) && value && value.length < 40);
  return [...keywordsInAttributes(form), ...commands.map(({ name, value }) => `${name}=${value}`), ...keywordsInHandlers(form)];
}

/** @param {Element} control */
function keywordsOfControl(control) {
  const keywords = [...keywordsInAttributes(control), ...keywordsInIcons(control), ...keywordsInHandlers(control)];
  if (control instanceof HTMLButtonElement) {
    if (!/\d/.test(control.value)) keywords.push(control.value);
    if (control.form && control.hasAttribute("form")) keywords.push(...keywordsOfForm(control.form));
  }
  return keywords;
}

/** @param {SnapshotPart} part */
export function addKeywords({ widget, element }) {
  const isPressed = isControl(widget) && !widget.field && widget.role !== "backdrop";
  if (!isPressed && widget.role !== "form") return;
  const keywords = new Set((isPressed ? keywordsOfControl(element) : keywordsOfForm(element)).map((keyword) => oneLine(keyword)));
  keywords.delete("");
  if (keywords.size) widget.clues = [...keywords].slice(0, MOST_KEYWORDS);
}
