// Works out the name of a widget. This follows the order of the accessible name computation, but takes a
// control's content from the walk, which has already read it and knows what is visible.

import { attributeOf, matchesSelector, safe } from "../core/dom.js";
import { native } from "../core/natives.js";
import { everyPart, oneLine } from "../core/widgets.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** Classes that tell of a passing state, and not of what the element is. */
const STATE_CLASS = /active|select|open|focus|hover|disabl|show|expand|collaps|check|current|hidden|(?:ing|ed)$/i;
/** The classes by which icon fonts name a picture, and not those that set its size or weight. */
const ICON_CLASS = /^(fa|bi|mdi|icon|glyphicon)-(?!(fw|lg|sm|xs|\dx|solid|regular|light|brands|stack)$)[\w-]{1,40}$/;
export const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/**
 * The text of a label, without that of the fields inside it.
 * @type {(node: Node) => string}
 */
function labelText(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof Element && matchesSelector(node, "select, textarea, script, style, [aria-hidden=true]")) return "";
  return [...safe(node).childNodes].map(labelText).join("");
}

/**
 * @param {Element} element
 * @param {string} attribute one that lists ids
 */
export function referredText(element, attribute) {
  const ids = attributeOf(element, attribute);
  if (!ids) return "";
  const root = /** @type {Document} */ (safe(element).getRootNode());
  const byId = root === document ? native.elementById : root.getElementById;
  return ids.split(/\s+/).map((id) => native.apply(byId, root, [id])).map((other) => (other ? labelText(other) : "")).join(" ");
}

/**
 * The name that the page gives an element outright.
 * @param {Element} element
 */
export function givenName(element) {
  return oneLine(referredText(element, "aria-labelledby")) || oneLine(attributeOf(element, "aria-label"));
}

/**
 * The browser searches the whole document for a field's labels, so it is asked only where there can be one.
 * @type {(field: Element) => HTMLLabelElement[]}
 */
export function labelsOf(field) {
  const mayHaveLabel = attributeOf(field, "id") || safe(field).closest("label");
  return mayHaveLabel ? [...(/** @type {HTMLInputElement} */ (safe(field)).labels ?? [])] : [];
}

/** @param {Element} element */
export function fieldName(element) {
  return givenName(element) || oneLine(labelsOf(element).map(labelText).join(" ")) || oneLine(attributeOf(element, "title"))
    || oneLine(attributeOf(element, "placeholder"));
}

/** @param {SnapshotPart[]} parts */
export function textOf(parts) {
  const labelling = everyPart(parts).filter(({ widget }) => ["text", "heading", "image"].includes(widget.role));
  return oneLine(labelling.slice(0, 8).map(({ widget }) => widget.name).join(" "));
}

/** @type {(element: Element, content: SnapshotPart[]) => string} */
export function controlName(element, content) {
  if (element instanceof HTMLInputElement) return givenName(element) || oneLine(element.value || element.alt) || element.type;
  return givenName(element) || textOf(content) || oneLine(attributeOf(element, "title"))
    || oneLine(safe(safe(element).querySelector("[title]"))?.getAttribute("title")) || oneLine(labelText(element));
}

/** @param {Element | null} element */
export function classesOf(element) {
  return [...(safe(element)?.classList ?? [])].filter((name) => !STATE_CLASS.test(name)).slice(0, 3).join(".");
}

/**
 * What the developer calls an element. One that has a name gives only its test id.
 * @type {(element: Element, named: boolean) => string}
 */
export function hintOf(element, named) {
  const attributes = named ? TEST_IDS : [...TEST_IDS, "name", "id"];
  const given = attributes.map((name) => attributeOf(element, name)).find(Boolean);
  if (given || named) return oneLine(given);
  const icon = [element, safe(element).firstElementChild].flatMap((each) => [...(safe(each)?.classList ?? [])]).find((name) => ICON_CLASS.test(name));
  return icon ?? oneLine([classesOf(element), classesOf(safe(element).firstElementChild)].filter(Boolean).join(" "));
}

/** @type {(content: SnapshotPart[], counts?: (part: SnapshotPart) => boolean) => string} */
export function headline(content, counts = () => true) {
  const aside = new Set(everyPart(everyPart(content).filter(({ widget }) => widget.role === "aside")));
  const parts = everyPart(content).filter((part) => part.widget.name && !part.widget.volatile && !aside.has(part));
  const first = (/** @type {string} */ role) => parts.find((part) => part.widget.role === role && counts(part));
  return (first("heading") ?? first("text") ?? first("textbox"))?.widget.name ?? "";
}
