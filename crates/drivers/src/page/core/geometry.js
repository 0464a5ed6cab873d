// Works out where elements are, whether scrolling can bring them into view, and whether the pointer reaches them.

import { boxOf, contains, parentOf, safe, shadowOf, unhidden } from "./dom.js";
import { native } from "./natives.js";
/** @import { Box, ClipAreas, Point } from "./widgets.js" */

/** @type {Box} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
/** Where in a box the pointer is tried, as fractions of its width and height. */
export const PROBE_POINTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.05], [0.95, 0.95]];
/** The same along a line, or across a shape. */
const SHARES = [0.5, 0.3, 0.7, 0.15, 0.85, 0.05, 0.95];

/** @returns {Box} */
export function viewport() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** @type {(a: Box, b: Box) => Box} */
export function overlap(a, b) {
  return {
    left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
  };
}

/** @param {Box} box */
export function area(box) {
  return Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);
}

/** @param {string} overflow */
export function scrolls(overflow) {
  return overflow === "auto" || overflow === "scroll";
}

/**
 * `reach`, widened to all of a scroller's content along the axes on which it scrolls.
 * @type {(scroller: Element, box: Box, reach: Box, across: boolean, down: boolean) => Box}
 */
function scrollReach(scroller, box, reach, across, down) {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth } = safe(scroller);
  // Content that runs right to left or bottom up has negative offsets, so a scroller may reach either way.
  const spare = scrollWidth - clientWidth;
  const left = native.style(scroller).direction === "rtl" ? box.left - scrollLeft - spare : box.left - scrollLeft;
  const top = box.top - Math.abs(scrollTop);
  return {
    left: across ? left : reach.left, right: across ? left + Math.max(scrollWidth, box.right - box.left) : reach.right,
    top: down ? top : reach.top, bottom: down ? top + Math.max(scrollHeight, box.bottom - box.top) : reach.bottom,
  };
}

/** The element whose overflow applies to the window. */
export function windowOverflow() {
  const { body, documentElement } = unhidden(document);
  return native.style(documentElement).overflow === "visible" && body ? body : documentElement;
}

/** @returns {ClipAreas} */
export function windowClip() {
  const view = viewport();
  const { overflowX, overflowY } = native.style(windowOverflow());
  const open = (/** @type {string} */ overflow) => overflow === "visible" || scrolls(overflow);
  const scroller = unhidden(document).scrollingElement ?? unhidden(document).documentElement;
  return { view, reach: scrollReach(scroller, view, view, open(overflowX), open(overflowY)) };
}

/**
 * What clips the content of an element whose overflow is not visible.
 * @type {(element: Element, style: CSSStyleDeclaration, outer: ClipAreas) => ClipAreas}
 */
export function innerClip(element, style, outer) {
  const box = boxOf(element);
  const reach = overlap(box, outer.reach);
  if (!area(reach)) return { view: NOWHERE, reach: NOWHERE };
  const [across, down] = [scrolls(style.overflowX), scrolls(style.overflowY)];
  const view = overlap(box, outer.view);
  return { view, reach: scrollReach(element, box, reach, across, down), scroller: (across || down) && area(view) ? element : outer.scroller };
}

/** @param {Element} scroller */
export function roomAbove(scroller) {
  const { scrollTop, scrollHeight, clientHeight } = safe(scroller);
  // A column that is laid out from its bottom counts its offset from there.
  return native.style(scroller).flexDirection === "column-reverse" && scrollTop <= 0 ? scrollHeight - clientHeight + scrollTop : scrollTop;
}

/** @param {Element} scroller */
export function roomBelow(scroller) {
  return safe(scroller).scrollHeight - safe(scroller).clientHeight - roomAbove(scroller);
}

/**
 * The innermost element at a point, through shadow roots.
 * @param {Point} point
 */
export function elementAt({ x, y }) {
  let element = /** @type {Element | null} */ (native.apply(native.elementFromPoint, document, [x, y]));
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/**
 * Whether a press on `hit` counts as one on `element`.
 * @type {(element: Element, hit: Element | null) => boolean}
 */
export function reaches(element, hit) {
  if (!hit) return false;
  // Text that is slotted into a shadow root reports its host as the element under the pointer.
  const root = safe(element).getRootNode();
  return contains(element, hit) || (root instanceof ShadowRoot && hit === root.host) || safe(hit).closest("label")?.control === element;
}

/**
 * Points at which a line or a shape is painted. Most of its box may be empty.
 * @type {(shape: SVGGeometryElement) => Point[]}
 */
function paintedPoints(shape) {
  const [{ fill, stroke }, toWindow] = [native.style(shape), shape.getScreenCTM()];
  if (!toWindow) return [];
  const { x, y, width, height } = shape.getBBox();
  const grid = fill === "none" ? [] : SHARES.flatMap((across) => SHARES.map((down) => new DOMPoint(x + width * across, y + height * down)));
  const inside = grid.filter((point) => shape.isPointInFill(point)).slice(0, 3);
  const length = stroke === "none" || inside.length ? 0 : shape.getTotalLength();
  const along = length ? SHARES.map((share) => shape.getPointAtLength(length * share)) : [];
  return [...inside, ...along].map((point) => new DOMPoint(point.x, point.y).matrixTransform(toWindow)).map(({ x, y }) => ({ x, y }));
}

/**
 * Points of the element that lie in `view`, best first.
 * @type {(element: Element, view: Box) => Point[]}
 */
export function pointsOn(element, view) {
  const boxes = [...safe(element).getClientRects()].slice(0, 3);
  // An inline link around a block has no area of its own.
  const child = safe(element).firstElementChild;
  if (child && !boxes.some(area)) boxes.push(boxOf(child));
  const inBoxes = boxes.map((box) => overlap(box, view)).filter(area).flatMap((box) =>
    PROBE_POINTS.map(([across, down]) => ({ x: box.left + (box.right - box.left) * across, y: box.top + (box.bottom - box.top) * down })));
  if (!(element instanceof SVGGeometryElement) || element instanceof SVGRectElement) return inBoxes;
  const shows = (/** @type {Point} */ { x, y }) => x >= view.left && x < view.right && y >= view.top && y < view.bottom;
  return [...paintedPoints(element).filter(shows), ...inBoxes];
}

/** @type {(element: Element, clip: ClipAreas) => boolean} */
export function isWithinReach(element, clip) {
  const box = boxOf(element);
  if (area(box)) return area(overlap(box, clip.reach)) > 0;
  // A straight line has no area but that of its stroke.
  if (box.width + box.height > 0 && element instanceof SVGGeometryElement) {
    return area(overlap({ left: box.left, top: box.top, right: box.right + 1, bottom: box.bottom + 1 }, clip.reach)) > 0;
  }
  const parent = parentOf(element);
  return parent !== null && native.style(element).display === "contents" && isWithinReach(parent, clip);
}

/** @param {CSSStyleDeclaration} style */
export function floats(style) {
  return style.position === "fixed" || style.position === "absolute";
}
