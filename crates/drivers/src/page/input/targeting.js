// Prepares a gesture. It finds the point at which the pointer reaches a part, and it sets the values that the
// browser takes through pickers of its own, which input events cannot reach.

import { attributeOf, boxOf, contains, matchesSelector, safe, shadowOf, unhidden } from "../core/dom.js";
import { PROBE_POINTS, elementAt, pointsOn, reaches, roomAbove, roomBelow, scrolls, viewport } from "../core/geometry.js";
import { listen, native } from "../core/natives.js";
import { CAN, everyPart, isControl } from "../core/widgets.js";
import { OVERLAY_SHARE, layersOver, shareOfWindow } from "../snapshot/layers.js";
import { acceptedBy } from "../snapshot/rare_gestures.js";
import { isField, optionName } from "../snapshot/roles.js";
import { latest } from "../snapshot/snapshot.js";
import { endJob, startJob, work } from "../waiting/jobs.js";
/** @import { Point, SnapshotPart } from "../core/widgets.js" */

/**
 * A point at which the pointer reaches the part itself, and not a control inside it.
 * @param {SnapshotPart} part
 */
export function pointOn(part) {
  // A text is aimed at through the element around it, which may hold controls too.
  const inside = part.widget.role === "text" ? latest.parts.filter(({ element }) => element !== part.element && contains(part.element, element)) : everyPart(part.parts);
  const nested = inside.filter((inner) => isControl(inner.widget) && inner.widget.role !== "backdrop");
  const points = pointsOn(part.element, viewport());
  if (part.widget.role === "backdrop") {
    return points.reverse().find((point) => {
      const hit = elementAt(point);
      return hit === part.element || (hit && contains(part.element, hit) && shareOfWindow(hit) >= OVERLAY_SHARE);
    });
  }
  const reached = points.filter((point) => reaches(part.element, elementAt(point)));
  const bare = reached.find((point) => !nested.some((inner) => contains(inner.element, elementAt(point))));
  return bare ?? ((part.widget.can & CAN.click || part.widget.role === "text") && nested.length ? undefined : reached[0]);
}

/**
 * Scrolls the part into view if need be. Returns nothing if it is gone, disabled or covered.
 * @param {number} index
 * @param {boolean} mayScroll
 */
export function aim(index, mayScroll) {
  const part = latest.parts[index];
  work.touched = true;
  if (!safe(part?.element)?.isConnected || safe(part.input ?? part.element).matches(":disabled")) return null;
  let point = boxOf(part.element).bottom > innerHeight && !part.parts.length && mayScroll ? undefined : pointOn(part);
  if (!point && mayScroll) {
    safe(part.element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    work.frameIsDue = true;
    point = pointOn(part);
  }
  if (!point) return null;
  const { left, width } = boxOf(part.element);
  return { ...point, left: left - point.x, width, room: [innerWidth - point.x, innerHeight - point.y] };
}

/**
 * Carries a point from inside a frame out to this document.
 * @type {(frameId: string, inner: Point) => Point | null}
 */
export function throughFrame(frameId, inner) {
  const frame = latest.parts.find((part) => part.widget.frame === frameId)?.element;
  if (!(frame instanceof HTMLElement)) return null;
  const outer = () => {
    const box = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = native.style(frame);
    const scale = box.width / frame.offsetWidth;
    return {
      x: box.left + (frame.clientLeft + parseFloat(paddingLeft) + inner.x) * scale,
      y: box.top + (frame.clientTop + parseFloat(paddingTop) + inner.y) * scale,
    };
  };
  if (elementAt(outer()) !== frame) {
    frame.scrollIntoView({ block: inner.y > frame.clientHeight / 2 ? "end" : "start", behavior: "instant" });
  }
  return elementAt(outer()) === frame ? outer() : null;
}

/**
 * A point at which the wheel turns this scroller and no inner one, and how far there is to go.
 * @type {(index: number, isUp: boolean) => (Point & { distance: number }) | null}
 */
export function aimWheel(index, isUp) {
  const room = isUp ? roomAbove : roomBelow;
  const scroller = index ? latest.parts[index]?.element : unhidden(document).scrollingElement;
  if (!scroller || (index && !aim(index, true))) return null;
  const free = (/** @type {Point} */ point) => {
    const hit = elementAt(point);
    const between = layersOver(hit, null).filter((each) => !contains(each, scroller));
    const takesWheel = (/** @type {Element} */ each) =>
      each instanceof HTMLIFrameElement || (scrolls(native.style(each).overflowY) && room(each) > 0);
    return (!index || contains(scroller, hit)) && !between.some(takesWheel);
  };
  const points = index ? pointsOn(scroller, viewport()) : PROBE_POINTS.map(([x, y]) => ({ x: x * innerWidth, y: y * innerHeight }));
  const point = points.find(free);
  work.touched = true;
  if (!point) return null;
  // The wheel is answered before the page has moved.
  const job = startJob("request", "wheel");
  listen(index ? scroller : document, "scroll", () => { work.frameIsDue = true; endJob(job); }, { once: true });
  native.setTimeout(() => endJob(job), 300);
  return { ...point, distance: isUp ? -room(scroller) : room(scroller) };
}

/**
 * Chooses an option, or sets a date, time or colour, with the events that a person's choice fires.
 * @type {(index: number, value: string) => boolean}
 */
export function choose(index, value) {
  const element = latest.parts[index]?.input;
  if (!(element instanceof HTMLElement) || !aim(index, true)) return false;
  safe(element).focus();
  if (element instanceof HTMLSelectElement) {
    const option = [...element.options].find((each) => optionName(each) === value && !matchesSelector(each, ":disabled"));
    if (!option) return false;
    if (option.selected && !element.multiple) return true;
    option.selected = !option.selected;
  } else {
    // Frameworks shadow `value` on the element, and would take a write there for one of their own.
    Reflect.set(HTMLInputElement.prototype, "value", value, element);
  }
  for (const type of ["input", "change"]) safe(element).dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  return true;
}

/** @param {number} index */
export function focusOn(index) {
  const part = latest.parts[index];
  if (!aim(index, true)) return false;
  safe(/** @type {HTMLElement} */ (part.input ?? part.element)).focus();
  return true;
}

/**
 * Whether typing would go to the part, or to a field of the same kind that a click put in its place.
 * @param {number} index
 */
export function hasFocus(index) {
  const field = latest.parts[index]?.input;
  let focused = unhidden(document).activeElement;
  while (focused && shadowOf(focused)?.activeElement) focused = shadowOf(focused)?.activeElement ?? null;
  if (!field || !focused) return false;
  return contains(field, focused) || (isField(focused) && attributeOf(focused, "type") === attributeOf(field, "type"));
}

/**
 * Whether a field that still has the focus has turned a pasted text away, as a mask does that listens to keys.
 * @type {(index: number, text: string) => boolean}
 */
export function needsKeys(index, text) {
  const field = latest.parts[index]?.input;
  if (!field || !matchesSelector(field, ":focus:is(input:not([type]), [type=text], [type=tel], [role=spinbutton])")) return false;
  const { value = safe(field).textContent ?? "", maxLength } = /** @type {Partial<HTMLInputElement>} */ (field);
  const plain = (/** @type {string} */ each) => each.toLowerCase().replace(/[^a-z0-9]/g, "");
  return !plain(value).includes(plain(text).slice(0, maxLength && maxLength > 0 ? plain(value).length || 1 : undefined));
}

/** @param {number} index a file field or a drop zone */
export function filesAcceptedBy(index) {
  const { input, element } = latest.parts[index];
  return input ? attributeOf(input, "accept") : acceptedBy(element);
}

/**
 * Scrolls a part into view, and gives its box and the size of the window.
 * @param {number} index
 */
export function outlineOf(index) {
  const element = latest.parts[index]?.element;
  if (!safe(element)?.isConnected) return null;
  if (!pointOn(latest.parts[index])) safe(element).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { left, top, width, height } = boxOf(element);
  return [left, top, width, height, innerWidth, innerHeight];
}

/**
 * Does the same for the content of a frame, without its border and padding.
 * @param {string} frameId
 */
export function outlineOfFrame(frameId) {
  const index = latest.parts.findIndex((part) => part.widget.frame === frameId);
  const [frame, outline] = [latest.parts[index]?.element, outlineOf(index)];
  if (!(frame instanceof HTMLElement) || !outline) return null;
  const { paddingLeft, paddingTop, paddingRight, paddingBottom } = native.style(frame);
  const [left, top, right, bottom] = [paddingLeft, paddingTop, paddingRight, paddingBottom].map(parseFloat);
  const inner = [frame.clientLeft + left, frame.clientTop + top, frame.clientWidth - left - right, frame.clientHeight - top - bottom];
  const scale = outline[2] / frame.offsetWidth;
  return [...inner.map((length, side) => length * scale + (side < 2 ? outline[side] : 0)), innerWidth, innerHeight];
}
