// Sorts elements into the roles of the `ui` crate, and reads their state.

import { attributeOf, matchesSelector, safe, tagOf } from "../core/dom.js";
import { CAN, oneLine } from "../core/widgets.js";
import { fieldName, labelsOf, referredText } from "./names.js";
/** @import { Widget } from "../core/widgets.js" */

/**
 * @param {Record<string, string>} groups for each of our roles, the words that mean it
 * @returns {Map<string, string>}
 */
export function roleTable(groups) {
  return new Map(Object.entries(groups).flatMap(([role, words]) => words.split(" ").map((word) => [word, role])));
}

const ARIA_ROLES = roleTable({
  dialog: "dialog alertdialog", banner: "banner", navigation: "navigation", main: "main", aside: "complementary",
  footer: "contentinfo", form: "form search", region: "region tabpanel group radiogroup", menu: "menu",
  toolbar: "toolbar menubar", tablist: "tablist", list: "list listbox table grid tree treegrid feed",
  row: "row listitem article", alert: "alert status tooltip", heading: "heading", image: "img",
  button: "button treeitem", link: "link", menuitem: "menuitem menuitemcheckbox menuitemradio", tab: "tab",
  option: "option", checkbox: "checkbox switch", radio: "radio", combobox: "combobox", slider: "slider spinbutton",
});
const TAG_ROLES = roleTable({
  dialog: "dialog", banner: "header", navigation: "nav", main: "main", aside: "aside", footer: "footer",
  form: "form", region: "section fieldset", list: "ul ol table", row: "li tr article",
  heading: "h1 h2 h3 h4 h5 h6", image: "img", canvas: "canvas", frame: "iframe frame",
  button: "button summary", select: "select", textbox: "textarea",
});
const INPUT_ROLES = roleTable({
  button: "button submit reset image", checkbox: "checkbox", radio: "radio", slider: "range", file: "file",
});
/** Roles that are pressed, and that take their name from their content. */
export const PRESSED = new Set(["button", "link", "menuitem", "tab", "option", "checkbox", "radio", "combobox"]);

/** @type {(element: Element, isOfField?: boolean) => string | undefined} */
export function roleOf(element, isOfField = isField(element)) {
  const declared = ARIA_ROLES.get(attributeOf(element, "role")?.trim().split(" ")[0] ?? "");
  if (isOfField) {
    const plain = (element instanceof HTMLInputElement ? INPUT_ROLES.get(element.type) : TAG_ROLES.get(tagOf(element)));
    const suggests = declared === "combobox" || matchesSelector(element, "[list], [aria-autocomplete=list], [aria-autocomplete=both]");
    return plain === "select" || tagOf(element) === "input" ? (plain ?? (suggests ? "combobox" : "textbox")) : "textbox";
  }
  if (declared) return declared;
  if (tagOf(element) === "a") return safe(element).hasAttribute("href") ? "link" : undefined;
  if (tagOf(element) === "input") return "button";
  const role = TAG_ROLES.get(tagOf(element));
  const sectioned = (role === "banner" || role === "footer") && safe(safe(element).parentElement)?.closest("main, section, article, dialog");
  return sectioned ? undefined : role;
}

/**
 * Whether the browser itself lets a person change the element's value.
 * @param {Element} element
 */
export function isField(element) {
  const tag = tagOf(element);
  if (tag === "input" && element instanceof HTMLInputElement) return INPUT_ROLES.get(element.type) !== "button";
  return ((tag === "select" || tag === "textarea") && element instanceof HTMLElement)
    || safe(/** @type {HTMLElement} */ (element)).isContentEditable === true;
}

/** @type {(element: Element, attribute: string) => boolean | undefined} */
function flag(element, attribute) {
  const value = attributeOf(element, attribute);
  return value === null || value === "undefined" ? undefined : value !== "false";
}

/**
 * Adds the state that any control may have.
 * @type {(widget: Widget, element: Element) => void}
 */
export function readState(widget, element) {
  widget.disabled ||= matchesSelector(element, ":disabled") || undefined;
  widget.checked ??= flag(element, "aria-checked") ?? flag(element, "aria-pressed");
  widget.selected = flag(element, "aria-selected") || flag(element, "aria-current") || undefined;
  widget.expanded = tagOf(element) === "summary" ? safe(safe(element).parentElement)?.hasAttribute("open") : flag(element, "aria-expanded");
  if (element instanceof HTMLAnchorElement && element.hasAttribute("href")) widget.link = element.href.slice(0, 500);
  if (element instanceof HTMLButtonElement || element instanceof HTMLInputElement) {
    widget.submits = (element.form !== null && ["submit", "image"].includes(element.type)) || undefined;
  }
  if (widget.role === "slider" && !widget.field) widget.value = attributeOf(element, "aria-valuenow") ?? undefined;
  if (widget.can & CAN.click) widget.heads_column = safe(element).closest("thead th, [role=columnheader]") !== null || undefined;
}

/** @param {HTMLOptionElement} option */
export function optionName(option) {
  return oneLine(option.label || option.value);
}

/**
 * Whether its label has the star of a required field, which is often hidden from screen readers.
 * @param {Element} field
 */
function isStarred(field) {
  return labelsOf(field).some((label) => /\*[\s:]*$/.test(label.textContent ?? ""));
}

/**
 * Whether the field or its wrapper is styled as wrong.
 * @param {Element} field
 */
function looksInvalid(field) {
  return matchesSelector(field, ".is-invalid, .error, :is(.error, .has-error):not(form, body) > *");
}

/**
 * Reads a field's name, value, abilities, limits and state.
 * @type {(role: string, element: Element) => Widget}
 */
export function fieldWidget(role, element) {
  const input = /** @type {HTMLInputElement} */ (safe(element));
  const attribute = (/** @type {string} */ name) => attributeOf(element, name)?.slice(0, 300) || undefined;
  const length = (/** @type {number | undefined} */ limit) => (limit !== undefined && limit > 0 ? limit : undefined);
  const options = element instanceof HTMLSelectElement ? element.options : input.list?.options;
  /** @type {Widget} */
  const widget = { role, can: 0, might: 0, name: fieldName(element) };
  widget.field = {
    kind: element instanceof HTMLInputElement ? input.type : widget.role === "select" ? undefined : "multiline",
    key: attribute("name"), autocomplete: attribute("autocomplete"), placeholder: attribute("placeholder"),
    pattern: attribute("pattern"), min: attribute("min"), max: attribute("max"), step: attribute("step"),
    min_length: length(input.minLength), max_length: length(input.maxLength),
    description: oneLine(`${referredText(element, "aria-describedby")} ${attribute("title") ?? ""}`, 300) || undefined,
    required: input.required || flag(element, "aria-required") || isStarred(element) || undefined,
    invalid: input.validity?.valid === false || flag(element, "aria-invalid") || looksInvalid(element) || undefined,
    options: options && [...options].slice(0, 300).filter((option) => !option.matches(":disabled") && !option.hidden).map(optionName),
  };
  if (element instanceof HTMLSelectElement) {
    widget.can = CAN.select;
    widget.value = element.selectedOptions[0] && optionName(element.selectedOptions[0]);
  } else if (widget.role === "checkbox" || widget.role === "radio") {
    widget.can = CAN.click;
    widget.checked = input.checked;
  } else if (widget.role === "file") {
    widget.can = CAN.upload;
    widget.value = input.files?.[0]?.name;
  } else {
    widget.can = widget.role === "slider" ? CAN.slide : input.readOnly ? 0 : CAN.type | CAN.enter;
    const value = input.value ?? safe(element).textContent;
    widget.value = input.type === "password" ? value && "••••" : oneLine(String(value));
  }
  if (widget.field.kind === "multiline" && attribute("role") === "spinbutton") {
    // One segment of a date or a time shows its placeholder as its text.
    Object.assign(widget.field, { kind: "number", min: attribute("aria-valuemin"), max: attribute("aria-valuemax") });
    if (!/\d/.test(widget.value ?? "")) widget.value = "";
  }
  readState(widget, element);
  return widget;
}
