// Works out what lies on top: which controls are covered, and whether there is a modal dialog, declared
// or made of an overlay and a box.

import { attributeOf, boxOf, contains, matchesSelector, parentOf, safe, unhidden } from "../core/dom.js";
import { area, elementAt, floats, overlap, pointsOn, reaches, roomBelow, viewport } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { CAN, everyPart, isControl } from "../core/widgets.js";
import { headline } from "./names.js";
import { isSidebar, walk } from "./parts.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** The share of the window that an overlay covers. */
export const OVERLAY_SHARE = 0.85;
/** The share that dimming pieces, one over each panel, cover together where they stand in for an overlay. */
const DIMMERS_SHARE = 0.5;
/** The share of the window's width that a side panel may take. */
const WIDEST_PANEL = 0.45;
/** A dialog's frame may hold this many controls outside the dialog itself, such as a button that closes it. */
const MOST_OUTER_CONTROLS = 3;
/** The pointer is tried on every control of a page with no more than this many, and else on one in so many. */
const FEW_PARTS = 20;
const SAMPLE_STRIDE = 8;

/**
 * The ancestors of `top`, itself first, that do not hold `under`.
 * @type {(top: Element | null, under: Element | null) => Element[]}
 */
export function layersOver(top, under) {
  const layers = [];
  for (; top && top !== walk.body && !(under && contains(top, under)); top = parentOf(top)) layers.push(top);
  return layers;
}

/** @param {Element} element */
export function shareOfWindow(element) {
  return area(overlap(boxOf(element), viewport())) / area(viewport());
}

/** @param {Element} element */
function isOverlay(element) {
  return floats(native.style(element)) && shareOfWindow(element) >= OVERLAY_SHARE;
}

/**
 * Whether the page shows through it, dimmed.
 * @param {Element} element
 */
function dims(element) {
  const { backgroundColor, opacity, backdropFilter } = native.style(element);
  const alpha = Number(/^(?:rgba\(.*,|.*\/) *([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1) * Number(opacity);
  return (alpha > 0 && alpha < 1) || backdropFilter !== "none";
}

/**
 * Tries the pointer on a part that is in view. Returns what is in its way, if anything.
 * @param {SnapshotPart} part
 */
function coverOf(part) {
  let cover = null;
  for (const point of pointsOn(part.element, part.view).slice(0, 5)) {
    const hit = elementAt(point);
    part.onTop = reaches(part.element, hit);
    if (part.onTop) return null;
    cover ??= hit;
  }
  return cover;
}

/**
 * Whether scrolling would bring the part out from under a bar that is fixed to the window's edge.
 * @type {(part: SnapshotPart, layers: Element[]) => boolean}
 */
function scrollsFree(part, layers) {
  const pinned = (/** @type {Element} */ element) => ["fixed", "sticky"].includes(native.style(element).position);
  const bar = safe(layers.find(pinned))?.getBoundingClientRect();
  const scroller = bar && unhidden(document).scrollingElement;
  if (!bar || !scroller || bar.height > innerHeight / 3 || layersOver(part.element, null).some(pinned)) return false;
  return bar.top <= 1 ? safe(scroller).scrollTop > bar.height : bar.bottom >= innerHeight - 1 && roomBelow(scroller) > bar.height;
}

/**
 * Returns the parts on which the pointer must be tried, which is slow. Those are the ones that an element out of the flow
 * overlaps. A sample of the others is tried here, and if one of those is covered after all, every part is returned.
 * @param {SnapshotPart[]} parts
 */
function mayBeCovered(parts) {
  if (parts.length <= FEW_PARTS) return parts;
  const layers = walk.placed.flatMap((element) => {
    const box = boxOf(element);
    // A layer with no size of its own may still hold something.
    const boxes = area(box) ? [box] : [...safe(element).children].map(boxOf);
    return boxes.map((each) => overlap(each, viewport())).filter(area).map((shown) => ({ element, ...shown }));
  });
  const overlapped = [];
  let clear = 0;
  for (const part of parts) {
    const { left, top, right, bottom } = overlap(boxOf(part.element), part.view);
    const liesOver = (/** @type {typeof layers[0]} */ layer) =>
      layer.left < right && layer.right > left && layer.top < bottom && layer.bottom > top
      && !contains(layer.element, part.element) && !contains(part.element, layer.element);
    if (left > right || top > bottom) continue;
    if (left === right || top === bottom || layers.some(liesOver) || native.style(part.element).pointerEvents === "none") overlapped.push(part);
    else if (clear++ % SAMPLE_STRIDE === 0 && coverOf(part)) return parts;
    else part.onTop = true;
  }
  return overlapped;
}

/**
 * Behind a dialog, the whole page may ignore the pointer.
 * @param {Element} element
 */
function aloneIgnoresPointer(element) {
  const parent = parentOf(element);
  return matchesSelector(element, "button, a") && native.style(element).pointerEvents === "none"
    && parent !== null && native.style(parent).pointerEvents !== "none";
}

/**
 * Marks covered controls. Returns the overlay that covers them, if there is one, and one of them.
 * @param {SnapshotPart[]} parts
 */
function markCovered(parts) {
  /** @type {{ overlay?: Element, under: Element | null }} */
  const found = { under: null };
  /** @type {Set<Element>} */
  const judged = new Set();
  /** @type {Map<Element, Element>} Each dimmer, and a control under it. */
  const dimmers = new Map();
  const matters = (/** @type {SnapshotPart} */ { widget }) => !widget.covered && (isControl(widget) || widget.role === "frame" || widget.role === "dialog");
  for (const part of mayBeCovered(parts.filter(matters))) {
    const { widget, element } = part;
    const cover = coverOf(part);
    if (!cover) continue;
    // A disabled control often lets the pointer through to what lies behind it. That may be all that disables it.
    if (contains(cover, element) && aloneIgnoresPointer(element)) widget.disabled = true;
    if (widget.disabled && contains(cover, element)) continue;
    const layers = layersOver(cover, element);
    widget.covered = !scrollsFree(part, layers) || undefined;
    const overlay = found.overlay || judged.has(cover) ? undefined : layers.findLast(isOverlay);
    if (!judged.has(cover) && !safe(cover).firstElementChild && floats(native.style(cover)) && dims(cover)) dimmers.set(cover, element);
    judged.add(cover);
    if (overlay) Object.assign(found, { overlay, under: element });
  }
  const bySize = [...dimmers.keys()].sort((a, b) => shareOfWindow(b) - shareOfWindow(a));
  if (!found.overlay && bySize.reduce((sum, dimmer) => sum + shareOfWindow(dimmer), 0) >= DIMMERS_SHARE) {
    return { overlay: bySize[0], under: dimmers.get(bySize[0]) ?? null };
  }
  found.overlay ??= layersOver(elementAt({ x: 2, y: innerHeight / 2 }), null).find((each) => isOverlay(each) && dims(each));
  return found;
}

/**
 * Marks what has been scrolled out of view in a panel that is covered, where the pointer cannot be tried on it.
 * @param {SnapshotPart[]} parts
 */
function coverScrolledOut(parts) {
  /** @type {Map<Element, boolean>} */
  const isCovered = new Map();
  for (const { widget, scroller, onTop } of parts) {
    if (!scroller || onTop || widget.covered || !isControl(widget)) continue;
    if (!isCovered.has(scroller)) {
      const points = pointsOn(scroller, viewport());
      isCovered.set(scroller, points.length > 0 && points.every((point) => !reaches(scroller, elementAt(point))));
    }
    if (isCovered.get(scroller)) widget.covered = true;
  }
}

/**
 * Takes the parts that lie in any of `layers` out of the tree.
 * @type {(parent: SnapshotPart, layers: Element[]) => SnapshotPart[]}
 */
function lift(parent, layers) {
  /** @type {SnapshotPart[]} */
  const lifted = [];
  parent.parts = parent.parts.filter((part) => {
    const inside = layers.some((layer) => contains(layer, part.element));
    lifted.push(...(inside ? [part] : lift(part, layers)));
    return !inside;
  });
  return lifted;
}

/** @type {(parts: SnapshotPart[], top: SnapshotPart[]) => void} */
function coverAllBut(parts, top) {
  const free = new Set(everyPart(top));
  for (const part of parts) if (!free.has(part)) part.widget.covered = true;
}

/**
 * Gathers what lies on an overlay. That is a dialog if it says so or dims the page, and else a menu or a page.
 * @type {(root: SnapshotPart, parts: SnapshotPart[], overlay: Element, under: Element | null) => SnapshotPart | undefined}
 */
function gatherOnOverlay(root, parts, overlay, under) {
  const layerOf = (/** @type {SnapshotPart} */ { element }) => layersOver(element, under).findLast((each) => floats(native.style(each))) ?? element;
  const lifted = lift(root, [...new Set([overlay, ...parts.filter((part) => part.onTop).map(layerOf)])]);
  // An overlay that closes on a click has been taken for a control around the dialog.
  const top = lifted.flatMap((part) => (part.element === overlay && part.widget.role === "element" && part.parts.length ? part.parts : [part]))
    .filter((part) => part.element !== overlay || part.widget.role !== "element" || part.widget.name);
  coverAllBut(everyPart(root.parts), []);
  const shown = everyPart(top);
  const backdrop = { element: overlay, widget: { role: "backdrop", can: CAN.click, might: 0 }, parts: [], view: root.view };
  const declared = shown.findLast((part) => part.widget.role === "dialog" && !part.widget.covered);
  const dimmed = dims(overlay) || [...safe(overlay).children].some((each) => isOverlay(each) && dims(each));
  if (!declared && !(dimmed && shown.some((part) => isControl(part.widget)))) {
    root.parts.push(...top, backdrop);
    return undefined;
  }
  const own = declared ? new Set(everyPart([declared])) : null;
  const beside = top.filter((part) => !own?.has(part) && !everyPart([part]).some((inner) => inner === declared));
  const title = () => headline(top, (part) => !coverOf(part)) || headline(top);
  const dialog = declared ?? { ...backdrop, widget: { role: "dialog", name: title(), can: 0, might: 0 }, parts: [] };
  const ofLowerDialog = (/** @type {SnapshotPart} */ part) => everyPart([part]).some((inner) => inner.widget.role === "dialog");
  dialog.parts = [...dialog.parts, ...beside.filter((part) => !ofLowerDialog(part)), backdrop];
  root.parts.push(dialog);
  return dialog;
}

/**
 * Whether a dialog is laid out between other controls of a floating panel. It is then a part of that panel, whatever it says.
 * @type {(dialog: Element, parts: SnapshotPart[]) => boolean}
 */
function standsAmongControls(dialog, parts) {
  const panel = layersOver(dialog, null).find((each) => floats(native.style(each)));
  const isBeside = (/** @type {SnapshotPart} */ { element, widget }) =>
    isControl(widget) && !widget.covered && contains(panel ?? dialog, element) && !contains(dialog, element) && !contains(element, dialog);
  return parts.filter(isBeside).length > MOST_OUTER_CONTROLS;
}

/**
 * Marks what is covered, and returns the modal dialog if there is one.
 * @param {SnapshotPart} root
 */
export function arrangeLayers(root) {
  const parts = everyPart(root.parts);
  const { overlay, under } = markCovered(parts);
  coverScrolledOut(parts);
  const dialogs = parts.filter(({ widget }) => widget.role === "dialog" && !widget.covered);
  let modal = dialogs.findLast(({ element }) => matchesSelector(element, ":modal"));
  if (!modal && overlay) modal = gatherOnOverlay(root, parts, overlay, under);
  else modal ??= dialogs.findLast(({ element }) => attributeOf(element, "aria-modal") === "true" && !standsAmongControls(element, parts));
  if (modal) {
    modal.widget.modal = true;
    coverAllBut(everyPart(root.parts), [modal]);
  } else {
    // A dialog that stands at the edge, and leaves the page in use, is a side panel of every page that it stays open on.
    for (const part of dialogs.filter(({ element }) => isSidebar(element, WIDEST_PANEL))) {
      Object.assign(part, { widget: { role: "aside", can: 0, might: 0 }, parts: [{ ...part }] });
    }
  }
  return modal;
}
