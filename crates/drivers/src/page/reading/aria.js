// Reads roles, names and texts as Playwright does. Playwright goes by the ARIA rules alone and a snapshot by what a
// person sees, so the two often give one element different names.

import { UNDRAWN_TAGS, attributeOf, boxOf, drawnChildren, matchesSelector, parentOf, safe, tagOf } from "../core/dom.js";
import { native } from "../core/natives.js";
import { referredText } from "../snapshot/names.js";
import { roleTable } from "../snapshot/roles.js";

const IMPLIED_ROLES = roleTable({
  button: "button", dialog: "dialog", heading: "h1 h2 h3 h4 h5 h6", listitem: "li", row: "tr", article: "article",
  textbox: "textarea", option: "option", navigation: "nav", main: "main", table: "table",
});
const IMPLIED_INPUT_ROLES = roleTable({
  button: "button submit reset image file", checkbox: "checkbox", radio: "radio", slider: "range",
  spinbutton: "number", searchbox: "search",
});
const NAMED_BY_CONTENT = new Set(
  "button checkbox heading link menuitem menuitemcheckbox menuitemradio option radio row switch tab treeitem".split(" "),
);
/** Those of the parts of a page, within which something else may be looked for. */
export const AREA_ROLES = "banner complementary contentinfo main menu navigation table tablist tabpanel toolbar".split(" ");
const OTHER_ROLES = new Set(
  [...AREA_ROLES, ..."alertdialog article combobox dialog img listbox listitem searchbox slider spinbutton textbox".split(" ")],
);

/** @param {string | null | undefined} text */
export function collapseSpace(text) {
  return (text ?? "").replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
}

/**
 * One of the roles by which a test may look for something, or nothing.
 * @param {Element} element
 */
export function ariaRole(element) {
  const declared = attributeOf(element, "role")?.trim().split(" ")[0];
  if (declared) return NAMED_BY_CONTENT.has(declared) || OTHER_ROLES.has(declared) ? declared : undefined;
  if (element instanceof HTMLInputElement) {
    return element.list && element.type !== "number" ? "combobox" : (IMPLIED_INPUT_ROLES.get(element.type) ?? "textbox");
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (matchesSelector(element, "a[href], area[href]")) return "link";
  if (tagOf(element) === "img") return attributeOf(element, "alt") === "" && !safe(element).hasAttribute("title") ? undefined : "img";
  return IMPLIED_ROLES.get(tagOf(element));
}

/** @param {Element} element */
export function isHiddenFromAria(element) {
  for (let outer = /** @type {Element | null} */ (element); outer; outer = parentOf(outer)) {
    if (attributeOf(outer, "aria-hidden") === "true") return true;
  }
  const isLaidOut = native.style(element).display === "contents" || tagOf(element) === "option";
  return !isLaidOut && !safe(element).checkVisibility({ visibilityProperty: true });
}

/** @param {Element} element */
export function hasVisibleBox(element) {
  const { width, height } = boxOf(element);
  return width > 0 && height > 0 && safe(element).checkVisibility({ visibilityProperty: true });
}

/** @type {(element: Element, pseudo: string) => string} */
export function styledText(element, pseudo) {
  const style = native.style(element, pseudo);
  const strings = style.display === "none" || style.visibility === "hidden" ? "" : (style.content.split('" / ').at(-1) ?? "");
  const text = /^"(.*)"$/s.exec(strings)?.[1].replace(/\\(.)/g, "$1") ?? "";
  return style.display === "inline" || !text ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {Element} named the element whose name is patterns, which is no part of it
 * @returns {string}
 */
function contentName(element, named) {
  const pieces = [...drawnChildren(element)].map((child) => {
    if (!(child instanceof Element)) return child instanceof Text ? child.data : "";
    if (child === named || UNDRAWN_TAGS.has(tagOf(child)) || isHiddenFromAria(child)) return tagOf(child) === "br" ? " " : "";
    const name = embeddedValue(child) ?? (explicitName(child) || contentName(child, named));
    const piece = name.trim() ? name : (attributeOf(child, "title") ?? name);
    return native.style(child).display === "inline" ? piece : ` ${piece} `;
  });
  return styledText(element, "::before") + pieces.join("") + styledText(element, "::after");
}

/** @param {Element} element a part of another's label */
function embeddedValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.text).join(" ");
  const isTyped = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  return isTyped && ariaRole(element) === "textbox" ? element.value : undefined;
}

/** @param {Element} element */
function explicitName(element) {
  const given = collapseSpace(referredText(element, "aria-labelledby")) || collapseSpace(attributeOf(element, "aria-label"));
  if (given || !matchesSelector(element, "img, input, svg")) return given;
  if (matchesSelector(element, "[type=submit], [type=reset], [type=button]")) return /** @type {HTMLInputElement} */ (element).value;
  return attributeOf(element, "alt") ?? safe(safe(element).querySelector(":scope > title"))?.textContent ?? "";
}

/** @param {Element} element */
export function labelsOf(element) {
  return element instanceof HTMLFormElement ? [] : [...(/** @type {HTMLInputElement} */ (element).labels ?? [])];
}

/** @param {Element} element */
export function ariaName(element) {
  const labelled = () => collapseSpace(labelsOf(element).map((label) => contentName(label, element)).join(" "));
  const content = () => (NAMED_BY_CONTENT.has(ariaRole(element) ?? "") ? collapseSpace(contentName(element, element)) : "");
  return collapseSpace(explicitName(element)) || labelled() || content() || collapseSpace(attributeOf(element, "title"))
    || collapseSpace(attributeOf(element, "placeholder"));
}

/**
 * All of a node's text, hidden or not.
 * @type {(node: Node, known: Map<Node, string>) => string}
 */
export function wholeText(node, known) {
  if (node instanceof Text) return node.data;
  if (node instanceof Element && matchesSelector(node, "script, noscript, style, head")) return "";
  if (node instanceof HTMLInputElement) return ["submit", "button"].includes(node.type) ? node.value : "";
  const shadow = node instanceof Element ? safe(node).shadowRoot : null;
  const text = known.get(node) ?? [...safe(node).childNodes, ...(shadow ? [shadow] : [])].map((child) => wholeText(child, known)).join("");
  known.set(node, text);
  return text;
}
