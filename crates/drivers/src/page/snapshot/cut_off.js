// Tells of the buttons that a form or a dialog has pushed out of sight, below an edge that does not scroll.

import { boxOf, contains, matchesSelector } from "../core/dom.js";
import { area } from "../core/geometry.js";
import { controlName } from "./names.js";
import { walk } from "./parts.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** In square pixels. A smaller button is there for screen readers, or so that Enter sends the form. */
const SMALLEST_BUTTON = 200;
const MOST_BUTTONS = 20;

/** @param {SnapshotPart[]} parts all those of the snapshot, parents first */
export function noteCutOffButtons(parts) {
  for (const button of walk.outOfReach.slice(0, MOST_BUTTONS)) {
    const box = boxOf(button);
    const isBelow = box.top >= innerHeight - 1 && box.left >= 0 && box.right <= innerWidth;
    if (!isBelow || area(box) < SMALLEST_BUTTON) continue;
    const holder = parts.findLast(({ widget, element }) => ["form", "dialog"].includes(widget.role) && contains(element, button));
    if (holder && (!holder.widget.cut_off || matchesSelector(button, ":default"))) holder.widget.cut_off = controlName(button, []);
  }
}
