// Notes what the markup says that a control or a form does, in whatever language the page is: where it sends, and
// its telling ids, classes, icons and handlers. The account guard reads them.

/** Classes, icons and functions are many, so only those that may matter to the guard are kept. */
const TELLING = /delet|remov|destroy|deactiv|trash|danger|destruct|negative|\bred\b|user|person|account|profile|passw|mail|envelope|2fa|mfa|otp|factor|(log|sign).?(in|out|off)|moon|\bsun|palette|bell|camera|download|search|copy/i;
const ADDRESS_ATTRIBUTE = /^(formaction|action|(data-)?hx-(post|put|patch|delete)|data-(url|href|link|action|endpoint))$/;
const NAME_ATTRIBUTE = /^(id|name|data-(action|act|do|cmd|op|icon|test-?id|(turbo-)?(method|confirm)|modal|(bs-)?target)|hx-confirm|wire:\w+|ng-click|@click|x-on:click)$/;
/** The hidden fields by which a form says what to do, and to whom. */
const COMMAND_FIELD = /^_?(method|action|do|op|cmd|intent|u?id|user_?(id|name)?)$/i;
/** A longer handler is likely to serve many controls. */
const LONGEST_HANDLER = 500;
const MOST_CLUES = 12;

/** @type {WeakMap<Function, string[]>} */
const handlerClues = new WeakMap();

/**
 * The path, query and fragment of an address.
 * @param {string} address
 */
function pathOf(address) {
  const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : null;
  return url?.protocol.startsWith("http") ? url.pathname + url.search + url.hash : "";
}

/**
 * The addresses, the DELETE method, the questions and the telling calls in a short piece of code.
 * @param {string} code
 * @param {boolean} followsCalls whether the global functions that it calls are read too
 * @returns {string[]}
 */
function cluesInCode(code, followsCalls) {
  if (code.length > LONGEST_HANDLER) return [];
  const clues = [];
  for (const [, asks, , text, joined] of code.matchAll(/(confirm\(\s*)?(["'`])(.*?)\2(\s*\+)?/g)) {
    // What is joined to an address is the id of something.
    if (text.startsWith("/")) clues.push(text.replace(/\$\{.*?\}/g, "0") + (joined ? "0" : ""));
    else if (asks || /^delete$/i.test(text)) clues.push(text);
  }
  for (const [, dot, name] of code.matchAll(/(\.?)([\w$]+)\(/g)) {
    if (TELLING.test(name) && !/^remove(Child|Attribute|EventListener|Item|Class)?$/.test(name)) clues.push(name);
    const called = followsCalls && !dot && Object.getOwnPropertyDescriptor(window, name)?.value;
    if (typeof called === "function") clues.push(...cluesInCode(native.apply(native.source, called, []), false));
  }
  return clues;
}

/**
 * @param {any} element
 * @returns {string[]}
 */
function cluesInHandlers(element) {
  const props = reactHandlers && element[reactHandlers];
  const handlers = [element.onclick, element.onsubmit, props?.onClick, props?.onSubmit, ...(listeners.get(element)?.get("click") ?? [])];
  return handlers.filter((handler) => typeof handler === "function").flatMap((handler) => {
    const clues = handlerClues.get(handler) ?? cluesInCode(native.apply(native.source, handler, []), true);
    handlerClues.set(handler, clues);
    return clues;
  });
}

/**
 * @param {Element} element
 * @returns {string[]}
 */
function cluesInAttributes(element) {
  const clues = [];
  for (const name of element.getAttributeNames()) {
    const value = element.getAttribute(name) ?? "";
    if (name === "class") {
      if (TELLING.test(value)) clues.push(...value.split(/\s+/).filter((each) => TELLING.test(each) && !/[:[]/.test(each)));
    } else if (ADDRESS_ATTRIBUTE.test(name) && (name !== "data-action" || value.startsWith("/"))) {
      clues.push(value && pathOf(value), name.endsWith("delete") ? "DELETE" : "");
    } else if (NAME_ATTRIBUTE.test(name) && (TELLING.test(value) || !/\d/.test(value))) {
      clues.push(value);
    }
  }
  return clues;
}

/**
 * @param {Element} control
 * @returns {string[]}
 */
function cluesInIcons(control) {
  if (!control.firstElementChild && tagOf(control) !== "img") return [];
  const icons = [control, ...control.querySelectorAll("i, span, svg, use, img")].slice(0, 6);
  return icons.flatMap((icon) => {
    const file = fitsSelector(icon, "use, img") ? (icon.getAttribute("src") ?? icon.getAttribute("href") ?? icon.getAttribute("xlink:href")) : null;
    const picture = file && !file.startsWith("data:") ? file.slice(file.lastIndexOf("/") + 1) : "";
    return [picture, ...(icon === control ? [] : cluesInAttributes(icon))].filter((clue) => TELLING.test(clue));
  });
}

/**
 * @param {Element} form
 * @returns {string[]}
 */
function cluesOfForm(form) {
  const hidden = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input[type=hidden]")]);
  const commands = hidden.filter(({ name, value }) => COMMAND_FIELD.test(name) && value && value.length < 40);
  return [...cluesInAttributes(form), ...commands.map(({ name, value }) => `${name}=${value}`), ...cluesInHandlers(form)];
}

/** @param {Element} control */
function cluesOfControl(control) {
  const clues = [...cluesInAttributes(control), ...cluesInIcons(control), ...cluesInHandlers(control)];
  if (control instanceof HTMLButtonElement) {
    if (!/\d/.test(control.value)) clues.push(control.value);
    if (control.form && control.hasAttribute("form")) clues.push(...cluesOfForm(control.form));
  }
  return clues;
}

/** @param {Part} part */
function noteClues({ widget, element }) {
  const isPressed = isControl(widget) && !widget.field && widget.role !== "backdrop";
  if (!isPressed && widget.role !== "form") return;
  const clues = new Set((isPressed ? cluesOfControl(element) : cluesOfForm(element)).map((clue) => tidy(clue)));
  clues.delete("");
  if (clues.size) widget.clues = [...clues].slice(0, MOST_CLUES);
}
