// Walks the document as it is drawn, and keeps what a person would notice: controls, text, and the
// groups that give them meaning. Wrappers vanish, so restyling a page does not change its tree.

import { UNDRAWN_TAGS, attributeOf, boxOf, childCountOf, drawnChildren, matchesSelector, parentOf, safe, shadowOf, tagOf, unhidden } from "../core/dom.js";
import { area, innerClip, isWithinReach, overlap, scrolls, viewport, windowClip, windowOverflow } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { CAN, oneLine } from "../core/widgets.js";
import { volatileNodes } from "../waiting/volatile.js";
import { editorPart, findEditors } from "./editors.js";
import { addHoverTargets } from "./hover.js";
import { listensFor } from "./listeners.js";
import { noteMarkup } from "./markup.js";
import { hintOf, labelsOf } from "./names.js";
import { DELEGATED, groupRows, newPart, partsFor, walk } from "./parts.js";
import { scrollAbilities } from "./rare_gestures.js";
import { PRESSED, fieldWidget, isField, roleOf } from "./roles.js";
/** @import { Box, InheritedState, SnapshotPart, Widget } from "../core/widgets.js" */
/** @import { SiblingParts } from "./parts.js" */

/** Past this many parts, or this many children of one element, only what is in view is kept. */
const MOST_PARTS = 3000;
const MOST_CHILDREN = 300;
/** And this many at the end of a long list, where the newest rows and the fixed entries stand. */
const LAST_CHILDREN = 20;
/** A list that is longer than this is data throughout, and fewer of its first rows stand for it. */
const LONG_LIST = 1000;
const FIRST_OF_LONG_LIST = 60;
const MOST_INLINE_PIECES = 4;
const CODE_TAGS = new Set(["code", "pre", "kbd", "samp", "tt", "var"]);

/** @returns {SnapshotPart} */
export function walkDocument() {
  const { body, documentElement: element, contentType, title } = unhidden(document);
  Object.assign(walk, { body, count: 0, hoverTargets: new Set(), editors: findEditors(), declaring: [], placed: [], outOfReach: [], windowOverflow: windowOverflow() });
  addHoverTargets(unhidden(document), walk.hoverTargets);
  const clip = windowClip();
  const inherited = { clip, anchor: clip, cursor: "auto", delegated: 0, inert: false, disabled: false, inLabel: false, inCode: false };
  const listened = [window, element, body].reduce((all, target) => all | (target ? listensFor(target) : 0), listensFor(document, unhidden(document)));
  const up = scrollAbilities(unhidden(document).scrollingElement ?? element) & CAN.scrollUp;
  const can = up | (clip.reach.bottom > clip.view.bottom + 4 ? CAN.scroll : 0);
  const media_type = contentType.includes("html") ? "" : contentType;
  const widget = { role: "window", name: oneLine(title), media_type, can, might: listened & (DELEGATED | CAN.drop) };
  return { element, widget, parts: visitChildren(element, inherited, true), view: clip.view };
}

/** @type {(element: Element, inherited: InheritedState, visible: boolean) => SnapshotPart[]} */
function visitChildren(element, inherited, visible) {
  /** @type {SiblingParts[]} */
  const siblings = [];
  /** @type {Widget | null} */
  let text = null;
  const count = childCountOf(element);
  const shadow = shadowOf(element);
  if (shadow) addHoverTargets(shadow, walk.hoverTargets);
  const first = count > LONG_LIST ? FIRST_OF_LONG_LIST : MOST_CHILDREN;
  const children = drawnChildren(element);
  for (let index = 0, seen = 0; index < children.length; index++) {
    const child = children[index];
    if (safe(child).nodeType === Node.ELEMENT_NODE) {
      const inner = /** @type {Element} */ (child);
      const isAmid = ++seen > first && Math.abs(count - seen) >= LAST_CHILDREN;
      if (isAmid && element !== walk.body) {
        const last = lastOutOfView(children, index, children.length - 2 * LAST_CHILDREN - 1, inherited.clip.view);
        if (last > index) {
          seen += Math.floor(((last - index) * count) / children.length);
          index = last;
          continue;
        }
      }
      const crowded = isAmid || walk.count > MOST_PARTS;
      if (crowded && !area(overlap(boxOf(inner), inherited.clip.view)) && element !== walk.body) continue;
      const parts = visit(inner, inherited);
      if (parts.length) siblings.push({ element: inner, parts });
    } else if (child.nodeType === Node.TEXT_NODE && visible && !inherited.inLabel) {
      const words = oneLine(child.nodeValue);
      if (!words) continue;
      if (text) {
        text.name = oneLine(`${text.name} ${words}`);
      } else if (isWithinReach(element, inherited.clip)) {
        text = { role: "text", name: words, can: 0, might: inherited.delegated, volatile: volatileNodes.has(element) || undefined };
        if (inherited.inCode) text.is_code = true;
        const target = element instanceof HTMLSlotElement ? (parentOf(element) ?? element) : element;
        siblings.push({ element: null, parts: [newPart(target, text, [], inherited)] });
      }
    }
  }
  if (text && siblings.length > 1 && count <= MOST_INLINE_PIECES) text.sentence = numberedSentence(element, siblings);
  return groupRows(siblings);
}

/**
 * The element's whole text, if it is made of plain pieces and one of those is a number.
 * @type {(element: Element, siblings: SiblingParts[]) => string | undefined}
 */
function numberedSentence(element, siblings) {
  const pieces = siblings.flatMap(({ parts }) => parts).map(({ widget }) => widget);
  const isSentence = pieces.every(({ role }) => role === "text") && pieces.some(({ name }) => /^\d+$/.test(name ?? ""));
  return isSentence ? oneLine(safe(element).textContent) : undefined;
}

/**
 * The furthest sibling up to `end` that is, with the one at `index` and so with those between them, above the view or
 * below it. The distance is halved until one is found.
 * @type {(siblings: ArrayLike<Node>, index: number, end: number, view: Box) => number}
 */
function lastOutOfView(siblings, index, end, view) {
  const sideOf = (/** @type {Node} */ node) => {
    const element = node instanceof Element ? node : /** @type {Text} */ (node).previousElementSibling;
    const box = element && boxOf(element);
    return box && area(box) ? Number(box.top > view.bottom) - Number(box.bottom < view.top) : 0;
  };
  const side = sideOf(siblings[index]);
  for (let distance = end - index; side && distance > 1; distance >>= 1) {
    if (sideOf(siblings[index + distance]) === side) return index + distance;
  }
  return index;
}

/** @type {(element: Element, outer: InheritedState) => SnapshotPart[]} */
function visit(element, outer) {
  const tag = tagOf(element);
  if (UNDRAWN_TAGS.has(tag)) return [];
  // The browser works out a style's value anew each time that it is read.
  const style = native.style(element);
  if (element instanceof SVGGeometryElement && isMereShape(element, style, outer)) return [];
  const { display } = style;
  if (display === "none") return element instanceof HTMLInputElement ? fieldPart(element, outer, false) : [];
  const { position, cursor } = style;
  noteMarkup(element);
  if (position !== "static" && position !== "relative") walk.placed.push(element);
  const inherited = inheritedStateOf(element, position, outer);
  const visible = style.visibility === "visible";
  if (isField(element)) return [...walk.editors.values()].includes(element) ? [] : fieldPart(element, inherited, visible);
  if (style.opacity === "0" || style.contentVisibility === "hidden") return [];
  const editorField = walk.editors.get(element);
  if (editorField) return visible && isWithinReach(element, inherited.clip) ? [editorPart(element, editorField, inherited)] : [];
  if (tag === "kbd" || attributeOf(element, "aria-keyshortcuts") !== null) walk.declaring.push(element);

  const role = roleOf(element, false);
  const names = tag === "label" && element instanceof HTMLLabelElement && element.control !== null && tagOf(element.control) !== "button";
  const { can, might } = visible && !names ? abilitiesOf(element, role, cursor, outer) : { can: 0, might: 0 };
  const widget = { role: role ?? "element", can, might };
  const inside = { ...inherited, cursor, inLabel: names || (inherited.inLabel && !can), inCode: inherited.inCode || CODE_TAGS.has(tag) };
  if (!PRESSED.has(widget.role)) inside.delegated |= can & DELEGATED;
  if (display !== "inline" && style.overflow !== "visible" && element !== walk.windowOverflow) {
    inside.clip = innerClip(element, style, inherited.clip);
    if (visible && scrolls(style.overflowY) && area(inside.clip.reach)) widget.can |= scrollAbilities(element);
  }
  if (position !== "static") inside.anchor = inside.clip;
  const parts = visitChildren(element, inside, visible);
  return visible ? partsFor(element, widget, parts, inherited) : parts;
}

/**
 * Icons, charts and grids have many shapes that do nothing, and one value of the style tells those.
 * @type {(shape: SVGGeometryElement, style: CSSStyleDeclaration, outer: InheritedState) => boolean}
 */
function isMereShape(shape, style, outer) {
  return !shape.hasAttribute("role") && !listensFor(shape) && !walk.hoverTargets.has(shape) && style.cursor === outer.cursor;
}

/** @type {(element: Element, position: string, outer: InheritedState) => InheritedState} */
function inheritedStateOf(element, position, outer) {
  const fixed = position === "fixed" || (position === "absolute" && matchesSelector(element, ":modal"));
  const clip = fixed ? { view: viewport(), reach: viewport() } : position === "absolute" ? outer.anchor : outer.clip;
  const inert = attributeOf(element, "inert") !== null || (outer.inert && !matchesSelector(element, ":modal"));
  const disabled = outer.disabled || attributeOf(element, "aria-disabled") === "true";
  return clip === outer.clip && inert === outer.inert && disabled === outer.disabled ? outer : { ...outer, clip, inert, disabled };
}

/** @type {(element: Element, role: string | undefined, shownCursor: string, outer: InheritedState) => { can: number, might: number }} */
function abilitiesOf(element, role, shownCursor, outer) {
  if (element === walk.body) return { can: 0, might: 0 };
  const listened = listensFor(element);
  const cursor = shownCursor === outer.cursor ? "" : shownCursor;
  let can = listened & ~(CAN.drag | CAN.enter);
  if (PRESSED.has(role ?? "") || cursor === "pointer") can |= CAN.click;
  if (role === "slider") can |= CAN.slide;
  if (walk.hoverTargets.has(element)) can |= CAN.hover;
  if ((cursor && /grab|move|resize/.test(cursor)) || attributeOf(element, "draggable") === "true") can |= CAN.drag;
  if (listened & CAN.enter && !(can & CAN.click) && safe(/** @type {HTMLElement} */ (element)).tabIndex >= 0) can |= CAN.enter;
  return { can, might: (listened & CAN.drag & ~can) | (can ? outer.delegated & ~can : 0) };
}

/**
 * A field, or its label where the page hides a box or file input and draws its own.
 * @type {(element: Element, inherited: InheritedState, visible: boolean) => SnapshotPart[]}
 */
function fieldPart(element, inherited, visible) {
  const role = roleOf(element) ?? "textbox";
  const shows = visible && isWithinReach(element, inherited.clip) && area(boxOf(element)) > 9;
  const labels = !shows && ["checkbox", "radio", "file"].includes(role) ? labelsOf(element) : [];
  const target = shows ? element : labels.find((each) => each.checkVisibility({ visibilityProperty: true }) && isWithinReach(each, inherited.clip));
  if (!target) return [];
  const widget = fieldWidget(role, element);
  if (role === "textbox" || role === "combobox") {
    const listened = listensFor(element);
    if (listened & CAN.click || role === "combobox") widget[widget.can ? "might" : "can"] |= CAN.click;
    // A field that takes no keys gets its value from a picker.
    if (!widget.can) widget[widget.value ? "might" : "can"] |= CAN.click;
    widget.can |= listened & (CAN.doubleClick | CAN.rightClick);
    if (widget.field?.kind === "multiline" && widget.can & CAN.type) {
      if (tagOf(element) !== "textarea") widget.can |= CAN.editingKeys;
      else if (listened & CAN.enter) widget.might |= CAN.editingKeys;
    }
  }
  widget.hint = hintOf(element, Boolean(widget.name)) || undefined;
  return [{ ...newPart(target, widget, [], inherited), input: element }];
}
