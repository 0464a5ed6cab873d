// Walks the document as it is drawn, and keeps what a person would notice: controls, text, and the
// groups that give them meaning. Wrappers vanish, so restyling a page does not change its tree.

import { UNDRAWN_TAGS, attributeOf, boxOf, drawnChildren, matchesSelector, parentOf, safe, shadowOf, tagOf, unhidden } from "../core/dom.js";
import { area, innerClip, isWithinReach, overlap, scrolls, viewport, windowClip, windowOverflow } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { CAN, oneLine } from "../core/widgets.js";
import { volatileNodes } from "../waiting/volatile.js";
import { editorPart, findEditors } from "./editors.js";
import { addHoverTargets } from "./hover.js";
import { listensFor } from "./listeners.js";
import { noteMarkup } from "./markup.js";
import { hintOf } from "./names.js";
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
/** In the middle of a long list, the children are passed over this many at a time. */
const STRIDE = 50;

/** @returns {SnapshotPart} */
export function walkDocument() {
  const { body, documentElement: element, contentType, title } = unhidden(document);
  Object.assign(walk, { body, count: 0, hoverTargets: new Set(), editors: findEditors(), declaring: [], windowOverflow: windowOverflow() });
  addHoverTargets(unhidden(document), walk.hoverTargets);
  const clip = windowClip();
  const inherited = { clip, anchor: clip, cursor: "auto", delegated: 0, inert: false, disabled: false, inLabel: false };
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
  const count = safe(element).childElementCount;
  const shadow = shadowOf(element);
  if (shadow) addHoverTargets(shadow, walk.hoverTargets);
  const first = count > LONG_LIST ? FIRST_OF_LONG_LIST : MOST_CHILDREN;
  let [seen, skipped] = [0, 0];
  for (const child of drawnChildren(element)) {
    if (safe(child).nodeType === Node.ELEMENT_NODE) {
      const inner = /** @type {Element} */ (child);
      const isAmid = ++seen > first && Math.abs(count - seen) >= LAST_CHILDREN;
      if (isAmid && seen % STRIDE === 0 && element !== walk.body) {
        skipped = areOutOfView(inner, safe(element).children[seen + STRIDE - 1], inherited.clip.view) ? seen + STRIDE : 0;
      }
      if (isAmid && seen < skipped) continue;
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
        const target = element instanceof HTMLSlotElement ? (parentOf(element) ?? element) : element;
        siblings.push({ element: null, parts: [newPart(target, text, [], inherited)] });
      }
    }
  }
  return groupRows(siblings);
}

/**
 * Whether two siblings, and so those between them, are both above the view or both below it.
 * @type {(first: Element, last: Element | undefined, view: Box) => boolean}
 */
function areOutOfView(first, last, view) {
  if (!last) return false;
  const boxes = [boxOf(first), boxOf(last)];
  return boxes.every(area) && (boxes.every(({ bottom }) => bottom < view.top) || boxes.every(({ top }) => top > view.bottom));
}

/** @type {(element: Element, outer: InheritedState) => SnapshotPart[]} */
function visit(element, outer) {
  if (UNDRAWN_TAGS.has(tagOf(element))) return [];
  const style = native.style(element);
  if (style.display === "none") return element instanceof HTMLInputElement ? fieldPart(element, outer, false) : [];
  noteMarkup(element);
  const inherited = inheritedStateOf(element, style, outer);
  const visible = style.visibility === "visible";
  if (isField(element)) return [...walk.editors.values()].includes(element) ? [] : fieldPart(element, inherited, visible);
  if (style.opacity === "0" || style.contentVisibility === "hidden") return [];
  const editorField = walk.editors.get(element);
  if (editorField) return visible && isWithinReach(element, inherited.clip) ? [editorPart(element, editorField, inherited)] : [];
  if (tagOf(element) === "kbd" || safe(element).hasAttribute("aria-keyshortcuts")) walk.declaring.push(element);

  const role = roleOf(element);
  const names = element instanceof HTMLLabelElement && element.control !== null && tagOf(element.control) !== "button";
  const own = visible && !names ? abilitiesOf(element, role, style, outer) : { can: 0, might: 0 };
  const inside = { ...inherited, cursor: style.cursor, inLabel: names || (inherited.inLabel && !own.can) };
  if (!PRESSED.has(role ?? "")) inside.delegated |= own.can & DELEGATED;
  if (style.overflow !== "visible" && style.display !== "inline" && element !== walk.windowOverflow) {
    inside.clip = innerClip(element, style, inherited.clip);
    if (visible && scrolls(style.overflowY) && area(inside.clip.reach)) own.can |= scrollAbilities(element);
  }
  if (style.position !== "static") inside.anchor = inside.clip;
  const parts = visitChildren(element, inside, visible);
  return visible ? partsFor(element, { role: role ?? "element", ...own }, parts, inherited) : parts;
}

/** @type {(element: Element, style: CSSStyleDeclaration, outer: InheritedState) => InheritedState} */
function inheritedStateOf(element, style, outer) {
  const { position } = style;
  const fixed = position === "fixed" || (position === "absolute" && matchesSelector(element, ":modal"));
  const clip = fixed ? { view: viewport(), reach: viewport() } : position === "absolute" ? outer.anchor : outer.clip;
  const inert = safe(element).hasAttribute("inert") || (outer.inert && !matchesSelector(element, ":modal"));
  const disabled = outer.disabled || attributeOf(element, "aria-disabled") === "true";
  return clip === outer.clip && inert === outer.inert && disabled === outer.disabled ? outer : { ...outer, clip, inert, disabled };
}

/** @type {(element: Element, role: string | undefined, style: CSSStyleDeclaration, outer: InheritedState) => { can: number, might: number }} */
function abilitiesOf(element, role, style, outer) {
  if (element === walk.body) return { can: 0, might: 0 };
  const listened = listensFor(element);
  const cursor = style.cursor === outer.cursor ? "" : style.cursor;
  let can = listened & ~(CAN.drag | CAN.enter);
  if (PRESSED.has(role ?? "") || cursor === "pointer") can |= CAN.click;
  if (role === "slider") can |= CAN.slide;
  if (walk.hoverTargets.has(element)) can |= CAN.hover;
  if (/grab|move|resize/.test(cursor) || attributeOf(element, "draggable") === "true") can |= CAN.drag;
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
  const labels = !shows && ["checkbox", "radio", "file"].includes(role) ? /** @type {HTMLInputElement} */ (element).labels : null;
  const target = shows ? element : [...(labels ?? [])].find((each) => each.checkVisibility({ visibilityProperty: true }) && isWithinReach(each, inherited.clip));
  if (!target) return [];
  const widget = fieldWidget(role, element);
  if (role === "textbox" || role === "combobox") {
    const listened = listensFor(element);
    if (listened & CAN.click || role === "combobox") widget[widget.can ? "might" : "can"] |= CAN.click;
    // A field that takes no keys gets its value from a picker.
    if (!widget.can) widget[widget.value ? "might" : "can"] |= CAN.click;
    widget.can |= listened & (CAN.doubleClick | CAN.rightClick);
  }
  widget.hint = hintOf(element, Boolean(widget.name)) || undefined;
  return [{ ...newPart(target, widget, [], inherited), input: element }];
}
