// Finds the plainest Playwright locator that leads to a part, by trying each kind as Playwright would.

import { attributeOf, boxOf, contains, matchesSelector, safe, tagOf, unhidden } from "../core/dom.js";
import { elementAt } from "../core/geometry.js";
import { everyPart, isControl } from "../core/widgets.js";
import { pointOn } from "../input/targeting.js";
import { classesOf } from "../snapshot/names.js";
import { isField, optionName } from "../snapshot/roles.js";
import { latest } from "../snapshot/snapshot.js";
import { AREA_ROLES, ariaName, ariaRole, collapseSpace, hasVisibleBox, isHiddenFromAria, labelsOf, wholeText } from "./aria.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** @typedef {{ by: string, with?: string | string[] }} LocatorKind */
/** @typedef {{ name: string | null, row: string | null, isOne: boolean }} NamePatterns regular expressions, and whether one element is meant */
/** @typedef {{ dialog?: LocatorKind | null, area?: string | null, row?: LocatorKind | null, way: LocatorKind, visible: boolean }} Selector */

const STATE_ATTRIBUTES = ["aria-checked", "aria-pressed", "aria-expanded", "aria-selected", "aria-current", "aria-disabled"];

/**
 * The elements inside a node, those of open shadow roots too.
 * @type {(scope: Document | Element | ShadowRoot) => Element[]}
 */
function elementsUnder(scope) {
  const inShadowOf = (/** @type {Element} */ host) => {
    const { shadowRoot } = safe(host);
    return shadowRoot ? elementsUnder(shadowRoot) : [];
  };
  const inner = [...unhidden(scope).querySelectorAll("*")];
  return [...(scope instanceof Element ? inShadowOf(scope) : []), ...inner, ...inner.flatMap(inShadowOf)];
}

/** @type {(way: LocatorKind, name: string | null, texts: Map<Node, string>) => (element: Element) => boolean} */
function matcherFor(way, name, texts) {
  const [whole, part] = [new RegExp(`^(?:${name})$`), new RegExp(name ?? "", "i")];
  const says = (/** @type {RegExp} */ pattern, /** @type {Element} */ element) => pattern.test(collapseSpace(wholeText(element, texts)));
  const saysItself = (/** @type {RegExp} */ pattern) => (/** @type {Element} */ element) =>
    says(pattern, element) && ![...safe(element).children].some((child) => says(pattern, child));
  const has = (/** @type {string} */ attribute) => (/** @type {Element} */ element) => whole.test(attributeOf(element, attribute) ?? "");
  switch (way.by) {
    case "role":
      return (element) => ariaRole(element) === way.with && !isHiddenFromAria(element) && (name === null || whole.test(ariaName(element)));
    case "role-and-name":
      return (element) => ariaRole(element) === way.with?.[0] && !isHiddenFromAria(element) && ariaName(element) === way.with?.[1];
    case "label":
      return (element) => has("aria-label")(element) || labelsOf(element).some((label) => says(whole, label));
    case "placeholder":
    case "title":
      return has(way.by);
    case "text":
      return saysItself(whole);
    case "part-of-text":
      return saysItself(part);
    case "test-id":
      return (element) => attributeOf(element, "data-testid") === way.with;
    default:
      return (element) => matchesSelector(element, String(way.with)) && (way.by === "css" || says(part, element));
  }
}

/** @type {(selector: Selector, patterns: NamePatterns) => Element[]} */
function matchesOf({ dialog, area, row, way, visible }, patterns) {
  const texts = new Map();
  /** @type {(scopes: (Document | Element)[], fits: (element: Element) => boolean) => Element[]} */
  const within = (scopes, fits) => [...new Set(scopes.flatMap(elementsUnder))].filter(fits);
  const hasRowText = matcherFor({ by: "css-with-text", with: "*" }, patterns.row, texts);
  const dialogs = dialog ? within([document], matcherFor(dialog, null, texts)) : [document];
  const areas = area ? within(dialogs, matcherFor({ by: "role", with: area }, null, texts)) : dialogs;
  const rows = row ? within(areas, matcherFor(row, null, texts)).filter(hasRowText) : areas;
  return within(rows, matcherFor(way, patterns.name, texts)).filter((element) => !visible || hasVisibleBox(element));
}

/**
 * An element's tag, with its name attribute or its lasting classes. An id may be new with each load.
 * @param {Element} element
 */
function cssOf(element) {
  const name = attributeOf(element, "name");
  const classes = classesOf(element).split(".").filter((each) => each && !/\d/.test(each));
  const detail = name ? `[name="${name.replace(/["\\\n]/g, CSS.escape)}"]` : classes.map((each) => `.${CSS.escape(each)}`).join("");
  return CSS.escape(tagOf(element)) + detail;
}

/** @type {(element: Element) => LocatorKind} */
function groupKind(element) {
  const role = ariaRole(element);
  return role && !isHiddenFromAria(element) ? { by: "role", with: role } : { by: "css", with: cssOf(element) };
}

/**
 * The kinds of locator that may lead to an element, the most readable first.
 * @type {(element: Element, isNamed: boolean) => LocatorKind[]}
 */
function locatorKindsFor(element, isNamed) {
  const [role, id, css] = [ariaRole(element), attributeOf(element, "data-testid"), cssOf(element)];
  const byName = isField(element) ? ["label", "placeholder", "title"] : ["text", "label", "title", "part-of-text"];
  const parent = safe(element).parentElement;
  const outer = parent && !/[.[]/.test(css) ? `${cssOf(parent)} > ` : "";
  // A password, date or file field has no role of its own in ARIA.
  const hasRole = role && !matchesSelector(element, "input:is([type=password], [type=file], [type*=date], [type=time], [type=color])");
  const name = hasRole ? ariaName(element) : "";
  const isWording = /^\D{1,60}$/.test(name);
  return [
    ...(hasRole && (isNamed || !isWording) ? [{ by: "role", with: role }] : []),
    ...(hasRole && isWording && role !== "row" ? [{ by: "role-and-name", with: [role, name] }] : []),
    ...(isNamed ? byName.map((by) => ({ by })) : []),
    ...(id ? [{ by: "test-id", with: id }] : []),
    ...(isNamed ? [{ by: "css-with-text", with: css }] : []),
    { by: "css", with: outer + css },
  ];
}

/**
 * The roles of the landmarks that hold an element, from the inside out.
 * @param {Element} element
 */
function areasAround(element) {
  const roles = [];
  for (let outer = safe(element).parentElement; outer; outer = safe(outer).parentElement) roles.push(ariaRole(outer) ?? "");
  return roles.filter((role) => AREA_ROLES.includes(role));
}

/** Whether the page has loaded a script that its markup does not name, for which the load event may not wait. */
function hasLateScripts() {
  const named = new Set([...unhidden(document).querySelectorAll("script")].map((script) => script.src));
  return performance.getEntriesByType("resource").some(({ name }) => /\.m?js($|\?)/.test(name) && !named.has(name));
}

/** @param {SnapshotPart} part */
function aboutElement(part) {
  const { element } = part;
  const box = boxOf(element);
  const middle = { x: box.left + box.width / 2, y: box.top + box.height / 2 };
  const point = isControl(part.widget) ? pointOn(part) : undefined;
  const isOff = point && !contains(element, elementAt(middle)) !== !contains(element, elementAt(point));
  const hitsOther = () => everyPart(part.parts).some((inner) => isControl(inner.widget) && contains(inner.element, elementAt(middle)));
  const needsPosition = point && (isOff || part.widget.role === "backdrop" || hitsOther());
  const isNative = matchesSelector(element, "input, textarea, select");
  return {
    position: needsPosition ? [Math.round(point.x - box.left), Math.round(point.y - box.top)] : null,
    isNative,
    chosen: element instanceof HTMLSelectElement && element.multiple ? [...element.selectedOptions].map(optionName) : null,
    isTyped: !matchesSelector(element, "input:is([type*=date], [type=time], [type=month], [type=week], [type=color])"),
    isDrawn: !isNative && !(/** @type {HTMLElement} */ (safe(element)).isContentEditable),
    hasLateScripts: hasLateScripts(),
    isDisabled: matchesSelector(element, ":disabled"),
    isMissing: isNative && /** @type {HTMLInputElement} */ (element).validity.valueMissing,
    hasBox: hasVisibleBox(element),
    hasPlainValue: isNative && /** @type {HTMLInputElement} */ (element).value === (part.widget.value ?? ""),
    attributes: STATE_ATTRIBUTES.filter((name) => safe(element).hasAttribute(name)).map((name) => [name, attributeOf(element, name)]),
  };
}

/**
 * Prefers a locator that finds only what the walk takes for the part's twins, since any other match may come and go.
 * @param {number} index
 * @param {NamePatterns} patterns
 */
export function selectorOf(index, patterns) {
  const part = latest.parts[index];
  if (!safe(part?.element)?.isConnected) return null;
  const around = latest.parts.filter((outer) => outer !== part && everyPart(outer.parts).includes(part)).reverse();
  const enclosing = (/** @type {string} */ role) =>
    around.find((outer) => outer.widget.role === role && outer.element !== part.element);
  const [dialog, row] = [enclosing("dialog"), patterns.row === null ? undefined : enclosing("row")];
  const scope = { dialog: dialog?.widget.modal ? groupKind(dialog.element) : null, row: row ? groupKind(row.element) : null };
  const isTwin = (/** @type {SnapshotPart} */ { widget }) => widget.role === part.widget.role && widget.name === part.widget.name;
  const twins = everyPart((row ?? dialog ?? latest.parts[0]).parts).filter(isTwin);
  const kinds = locatorKindsFor(part.element, patterns.name !== null);
  const foundIn = (/** @type {string | null} */ area, within = scope) => kinds.flatMap((way) => {
    const all = matchesOf({ ...within, area, way, visible: false }, patterns);
    const visible = !way.by.startsWith("role") && !all.every(hasVisibleBox) && hasVisibleBox(part.element);
    const matches = visible ? all.filter(hasVisibleBox) : all;
    // The text of a button often stands in an element inside it.
    const nth = matches.findIndex((match) => match === part.element || (way.by.endsWith("text") && contains(part.element, match)));
    const isClean = matches.length <= Math.max(1, twins.length) && (patterns.name !== null || matches.length === 1 || way.by === "css");
    return nth < 0 ? [] : [{ ...within, area, way, visible, count: matches.length, nth, isClean, match: matches[nth] }];
  });
  const found = foundIn(null);
  const plainest = found.find(({ isClean, way }) => isClean && (way.by !== "css" || patterns.name === null)) ?? found[0];
  const isPlain = (/** @type {typeof plainest} */ { count, way }) => count === 1 && !way.by.startsWith("css");
  // A landmark around it reads better than a place or a class does, and lasts longer.
  const inArea = () => areasAround(part.element).flatMap((area) => foundIn(area)).find(isPlain);
  // A dialog with no role is known only by its classes, so it is left out where the element can do without it.
  const unscoped = scope.dialog?.by === "css" ? foundIn(null, { ...scope, dialog: null }).find(isPlain) : undefined;
  const best = unscoped ?? (plainest && !isPlain(plainest) && patterns.isOne ? (inArea() ?? plainest) : plainest);
  if (!best) return null;
  const element = aboutElement(part);
  return { ...best, match: undefined, element: best.match === part.element ? element : { ...element, position: null } };
}

/** @param {string} id the driver's, of a frame in this document */
export function frameSelector(id) {
  const frame = latest.parts.find((part) => part.widget.frame === id)?.element;
  if (!frame) return null;
  const css = cssOf(frame);
  const alike = elementsUnder(document).filter((element) => matchesSelector(element, css));
  return alike.length > 1 ? `${css} >> nth=${alike.indexOf(frame)}` : css;
}

/** @type {(selector: Selector, patterns: NamePatterns) => number} */
export function countOf(selector, patterns) {
  return matchesOf(selector, patterns).length;
}
