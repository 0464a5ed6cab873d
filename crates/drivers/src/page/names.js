// What a widget is called. This follows the order of the accessible name computation, but takes a
// control's content from the walk, which has already read it and knows what is visible.

/** Classes that tell of a passing state, and not of what the element is. */
const STATE_CLASS = /active|select|open|focus|hover|disabl|show|expand|collaps|check|current|hidden|(?:ing|ed)$/i;
/** The classes by which icon fonts name a picture, and not those that set its size or weight. */
const ICON_CLASS = /^(fa|bi|mdi|icon|glyphicon)-(?!(fw|lg|sm|xs|\dx|solid|regular|light|brands|stack)$)[\w-]{1,40}$/;
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/**
 * The text of a label, without that of the fields inside it.
 * @param {Node} node
 * @returns {string}
 */
function labelText(node) {
  if (node instanceof Text) return node.data;
  if (node instanceof Element && fitsSelector(node, "select, textarea, script, style, [aria-hidden=true]")) return "";
  return [...node.childNodes].map(labelText).join("");
}

/**
 * @param {Element} element
 * @param {string} attribute one that lists ids
 */
function referredText(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return "";
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.split(/\s+/).map((id) => root.getElementById(id)).map((other) => (other ? labelText(other) : "")).join(" ");
}

/**
 * The name that the page gives an element outright.
 * @param {Element} element
 */
function givenName(element) {
  return tidy(referredText(element, "aria-labelledby")) || tidy(element.getAttribute("aria-label"));
}

/** @param {Element} element */
function fieldName(element) {
  const labels = /** @type {HTMLInputElement} */ (element).labels ?? [];
  return givenName(element) || tidy([...labels].map(labelText).join(" ")) || tidy(element.getAttribute("title"))
    || tidy(element.getAttribute("placeholder"));
}

/** @param {Part[]} parts */
function textOf(parts) {
  const telling = everyPart(parts).filter(({ widget }) => ["text", "heading", "image"].includes(widget.role));
  return tidy(telling.slice(0, 8).map(({ widget }) => widget.name).join(" "));
}

/**
 * @param {Element} element
 * @param {Part[]} content
 */
function controlName(element, content) {
  if (element instanceof HTMLInputElement) return givenName(element) || tidy(element.value || element.alt) || element.type;
  return givenName(element) || textOf(content) || tidy(element.getAttribute("title"))
    || tidy(element.querySelector("[title]")?.getAttribute("title")) || tidy(labelText(element));
}

/** @param {Element | null} element */
function classesOf(element) {
  return [...(element?.classList ?? [])].filter((name) => !STATE_CLASS.test(name)).slice(0, 3).join(".");
}

/**
 * What the developer calls an element. One that has a name gives only its test id.
 * @param {Element} element
 * @param {boolean} named
 */
function hintOf(element, named) {
  const attributes = named ? TEST_IDS : [...TEST_IDS, "name", "id"];
  const given = attributes.map((name) => element.getAttribute(name)).find(Boolean);
  if (given || named) return tidy(given);
  const icon = [element, element.firstElementChild].flatMap((each) => [...(each?.classList ?? [])]).find((name) => ICON_CLASS.test(name));
  return icon ?? tidy([classesOf(element), classesOf(element.firstElementChild)].filter(Boolean).join(" "));
}
