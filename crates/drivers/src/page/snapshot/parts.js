// Decides which widgets an element becomes, once the walk has read its content.

import { attributeOf, boxOf, frameIdOf, safe, tagOf } from "../core/dom.js";
import { area, floats, isWithinReach } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { CAN, OF_AREA, everyPart, isControl, oneLine } from "../core/widgets.js";
import { isHovered } from "./hover.js";
import { controlName, givenName, headline, hintOf, textOf } from "./names.js";
import { PRESSED, readState } from "./roles.js";
/** @import { InheritedState, SnapshotPart, Widget } from "../core/widgets.js" */

/** @typedef {{ element: Element | null, parts: SnapshotPart[] }} SiblingParts */

/** An element with more parts than this is a region that listens, and no single control. */
const LARGEST_CONTROL = 12;
/** Roles that are worth keeping even when they hold nothing. */
const SELF_STANDING = new Set(["frame", "canvas", "region", "dialog"]);

/** What a listener on a container may be handling for the things inside it. */
export const DELEGATED = CAN.click | CAN.doubleClick | CAN.rightClick;

/** The state of the walk that is under way. */
export const walk = {
  count: 0,
  /** @type {Set<Element>} */
  hoverTargets: new Set(),
  /** @type {Map<Element, Element>} */
  editors: new Map(),
  /** @type {Element[]} */
  declaring: [],
  /** @type {Element[]} The elements that are placed out of the flow, and so may lie over others. */
  placed: [],
  /** @type {Element[]} The buttons that are drawn where no scrolling leads. */
  outOfReach: [],
  /** @type {Element | null} */
  windowOverflow: null,
  body: /** @type {Element | null} */ (null),
};

/** @type {(element: Element, widget: Widget, parts: SnapshotPart[], inherited: InheritedState) => SnapshotPart} */
export function newPart(element, widget, parts, inherited) {
  walk.count++;
  if (inherited.inert) widget.covered = true;
  if (inherited.disabled) widget.disabled = true;
  return { element, widget, parts, view: inherited.clip.view, scroller: inherited.clip.scroller };
}

/**
 * `widget` comes with its role and abilities.
 * @type {(element: Element, widget: Widget, content: SnapshotPart[], inherited: InheritedState) => SnapshotPart[]}
 */
export function partsFor(element, widget, content, inherited) {
  const { role } = widget;
  if (role === "element" && content.length > 1 && isSidebar(element) && !content.some((part) => part.widget.role === "main")) {
    const own = content.flatMap((part) => (part.widget.role === "aside" && !part.widget.can ? part.parts : [part]));
    return [groupPart(element, { ...widget, role: "aside" }, own, inherited)];
  }
  if (role === "element" && !widget.can) return content;
  if (role === "list" && content.length > 1 && isDropDown(element)) widget.role = "menu";
  if (!content.length && !isWithinReach(element, inherited.clip)) {
    if (role === "button") walk.outOfReach.push(element);
    return [];
  }
  // A drop-down may call itself a menu while it is closed.
  if (role === "menu" && widget.can & CAN.click && !everyPart(content).some((part) => isControl(part.widget))) {
    return [pressedPart(element, { ...widget, role: "button" }, content, inherited)];
  }
  if (PRESSED.has(role) || role === "slider") return [pressedPart(element, widget, content, inherited)];
  if (role === "heading") return [headingPart(element, widget, content, inherited)];
  if (role === "image") {
    widget.name = givenName(element) || oneLine(attributeOf(element, "alt"));
    if (!widget.can) return widget.name ? [newPart(element, { ...widget, might: inherited.delegated }, [], inherited)] : [];
  }
  const reacts = isControl(widget);
  if (reacts && (role === "element" || role === "image")) return reactingParts(element, widget, content, inherited);
  if (reacts && role === "row") {
    const parts = reactingParts(element, { ...widget, role: "element" }, content, inherited);
    return [newPart(element, { role, can: 0, might: 0 }, parts, inherited)];
  }
  if (!content.length && !widget.can && !SELF_STANDING.has(role)) return [];
  if (role === "row" && safe(element).querySelector("h1")) return content;
  return [groupPart(element, widget, content, inherited)];
}

/**
 * Whether it is a tall, narrow panel at the window's edge. One that calls itself a sidebar may be wider.
 * @param {Element} element
 * @param {number} widest as a share of the window's width
 */
export function isSidebar(element, widest = 0.3) {
  const { left, right, top, width, height } = boxOf(element);
  if (window !== window.top || height < 0.6 * innerHeight || top > 0.3 * innerHeight || width > 0.55 * innerWidth) return false;
  const saysSo = /side-?(bar|nav|panel)/i.test(`${safe(element).id} ${attributeOf(element, "class")}`);
  return saysSo || (width < widest * innerWidth && (Math.abs(left) < 2 || Math.abs(right - innerWidth) < 2));
}

/**
 * Whether it is a narrow list that has been laid over the page.
 * @param {Element} element
 */
function isDropDown(element) {
  const style = native.style(element);
  return floats(style) && Number(style.zIndex) > 0 && boxOf(element).width < 0.35 * innerWidth;
}

/** @type {(part: SnapshotPart, content: SnapshotPart[]) => SnapshotPart} */
function named(part, content) {
  part.widget.hint = hintOf(part.element, Boolean(part.widget.name)) || undefined;
  part.widget.volatile = content.some(({ widget }) => widget.volatile) || undefined;
  if (content.some(({ widget }) => widget.is_code)) part.widget.is_code = true;
  readState(part.widget, part.element);
  return part;
}

/** @type {(element: Element, widget: Widget, content: SnapshotPart[], inherited: InheritedState) => SnapshotPart} */
function pressedPart(element, widget, content, inherited) {
  // A tree item holds its subtree, and only its own first line names it.
  const nested = everyPart(content).some((part) => PRESSED.has(part.widget.role) || part.widget.field);
  widget.name = controlName(element, nested ? content.slice(0, 1) : content);
  if (widget.role === "slider") widget.can &= ~CAN.click;
  if (widget.role === "combobox" && !nested) widget.value = textOf(content);
  return named(newPart(element, widget, nested ? content.filter((part) => part.widget.role !== "text") : [], inherited), content);
}

/** @type {(element: Element, widget: Widget, content: SnapshotPart[], inherited: InheritedState) => SnapshotPart} */
function headingPart(element, widget, content, inherited) {
  widget.name = textOf(content) || oneLine(content.map((part) => part.widget.name).join(" "));
  widget.level = Math.min(6, Math.max(1, parseInt(attributeOf(element, "aria-level") ?? tagOf(element)[1]) || 2));
  widget.might |= inherited.delegated & ~widget.can;
  return named(newPart(element, widget, content.filter((part) => part.widget.role !== "text"), inherited), content);
}

/**
 * An element that is a control only by its listeners or its cursor.
 * @type {(element: Element, widget: Widget, content: SnapshotPart[], inherited: InheritedState) => SnapshotPart[]}
 */
function reactingParts(element, widget, content, inherited) {
  const all = everyPart(content);
  const controls = all.filter((part) => isControl(part.widget));
  if (content.length === 1 && (controls[0] === content[0] || content[0].widget.role === "heading") && !content[0].widget.field) {
    // A wrapper around one control is that control.
    const inner = content[0].widget;
    if (widget.can & CAN.drop || area(boxOf(element)) < 4 * area(boxOf(content[0].element)) || inner.can & CAN.click) {
      inner.can |= widget.can & ~(CAN.scroll | CAN.scrollUp);
      inner.might = (inner.might | widget.might) & ~inner.can;
      return content;
    }
  }
  const texts = all.filter((part) => part.widget.name);
  widget.name ||= givenName(element) || texts[0]?.widget.name || oneLine(attributeOf(element, "title"));
  if (all.length > LARGEST_CONTROL) {
    widget.might |= widget.can & (DELEGATED | CAN.enter);
    widget.can &= ~(DELEGATED | CAN.enter);
    if (!walk.hoverTargets.has(element) && !isHovered(element)) widget.can &= ~CAN.hover;
    widget.name = givenName(element) || (widget.can & CAN.hover ? widget.name : "");
  }
  const simple = !controls.length && texts.length <= 1 && !all.some((part) => part.widget.role === "heading");
  return [named(newPart(element, widget, simple ? [] : content, inherited), texts.slice(0, 1))];
}

/** @type {(element: Element, widget: Widget, content: SnapshotPart[], inherited: InheritedState) => SnapshotPart} */
function groupPart(element, widget, content, inherited) {
  widget.name = givenName(element);
  if (widget.role === "dialog") widget.name ||= headline(content);
  if (widget.role === "frame") {
    widget.name ||= oneLine(attributeOf(element, "title"));
    widget.frame = frameIdOf(element);
  }
  if (widget.role === "canvas") {
    widget.might |= inherited.delegated;
  } else {
    // A listener on a list or form is there for what it holds.
    widget.can &= OF_AREA | CAN.drag | (walk.hoverTargets.has(element) ? CAN.hover : 0);
    widget.might = 0;
  }
  if (widget.can) {
    if (widget.can & CAN.drop) widget.name ||= headline(content);
    widget.hint = hintOf(element, Boolean(widget.name)) || undefined;
  }
  return newPart(element, widget, content, inherited);
}

/** @param {Element} element */
function outline(element) {
  const { children } = safe(element);
  let tags = tagOf(element);
  for (let index = 0; index < 11 && children[index]; index++) tags += `,${tagOf(children[index])}`;
  return tags;
}

/**
 * Wraps siblings that are built alike in rows, as if they had been marked up as a list.
 * @type {(siblings: SiblingParts[]) => SnapshotPart[]}
 */
export function groupRows(siblings) {
  if (siblings.length === 1) return siblings[0].parts;
  /** @type {Map<string, number>} */
  const counts = new Map();
  const kinds = siblings.map(({ element, parts }) => {
    const isComposite = parts.length > 1 || (parts[0].parts.length > 1 && ["element", "region", "form"].includes(parts[0].widget.role));
    if (!element || !isComposite) return null;
    const [shape, style] = [outline(element), safe(element).classList[0]];
    for (const key of [shape, `${style} ${shape}`]) counts.set(key, (counts.get(key) ?? 0) + 1);
    return { shape, style };
  });
  const repeated = kinds.map((kind) =>
    kind !== null && ((counts.get(kind.shape) ?? 0) >= 3 || (Boolean(kind.style) && (counts.get(`${kind.style} ${kind.shape}`) ?? 0) >= 2)));
  // One card with a badge more is still one of the cards.
  const rowStyles = new Set(kinds.map((kind, index) => repeated[index] && kind?.style));
  return siblings.flatMap(({ element, parts }, index) => {
    const style = kinds[index]?.style;
    const isRow = element && (repeated[index] || (style && rowStyles.has(style))) && !safe(element).querySelector("h1");
    return isRow ? [{ element, widget: { role: "row", can: 0, might: 0 }, parts, view: parts[0].view }] : parts;
  });
}
