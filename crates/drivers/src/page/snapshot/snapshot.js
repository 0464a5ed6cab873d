// Takes a snapshot of this frame, and remembers its parts for the gesture that follows.

import { attributeOf, boxOf, parentOf, safe, unhidden } from "../core/dom.js";
import { native } from "../core/natives.js";
import { countOwnTime } from "../core/own_time.js";
import { everyPart, isControl } from "../core/widgets.js";
import { noteCutOffButtons } from "./cut_off.js";
import { addKeywords } from "./keywords.js";
import { arrangeLayers } from "./layers.js";
import { TEST_IDS } from "./names.js";
import { walk } from "./parts.js";
import { addRareGestures } from "./rare_gestures.js";
import { shortcutsOf } from "./shortcuts.js";
import { walkDocument } from "./walk.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** The parts of the last snapshot that the driver got, in its order. The driver names a part by its index. */
export const latest = { parts: /** @type {SnapshotPart[]} */ ([]) };

/**
 * Gives each part its depth. Names fields that have no label after the text before them, as a person would.
 * @type {(parent: SnapshotPart, depth: number) => void}
 */
function placeInTree(parent, depth) {
  parent.widget.depth = depth;
  parent.parts.forEach((part, index) => {
    const { widget } = part;
    const ticked = widget.role === "checkbox" || widget.role === "radio";
    // In a row, the text beside a box is the row's data.
    if (widget.field && !widget.name && !(ticked && parent.widget.role === "row")) {
      const neighbour = parent.parts[index + (ticked ? 1 : -1)]?.widget;
      if (neighbour?.role === "text" && !neighbour.volatile) widget.name = neighbour.name;
    }
    placeInTree(part, depth + 1);
  });
}

/** Reads what the frame shows now. */
export function readParts() {
  const root = walkDocument();
  const modal = arrangeLayers(root);
  placeInTree(root, 0);
  root.widget.keys = shortcutsOf(modal ?? root, walk.declaring);
  const parts = everyPart([root]);
  parts.forEach(addKeywords);
  addRareGestures(parts);
  noteCutOffButtons(parts);
  return parts;
}

export function takeSnapshot() {
  const { documentElement } = unhidden(document);
  if (!documentElement) return [];
  // Laying the page out is the app's own work, which its next frame would do anyway.
  boxOf(documentElement);
  const began = native.now();
  latest.parts = readParts();
  countOwnTime("reading", began);
  return latest.parts.map((part) => part.widget);
}

/** Gives the controls of the last snapshot their place on the page. */
export function measureControls() {
  for (const { element, widget } of latest.parts.filter((part) => isControl(part.widget))) {
    const { left, top, width, height } = boxOf(element);
    widget.bounds = [left + scrollX, top + scrollY, width, height].map((length) => length | 0);
  }
}

/**
 * Gives each part the ids of its element and of the wrappers that have vanished around it.
 * @param {SnapshotPart} parent
 */
export function noteIds(parent) {
  for (const part of parent.parts) {
    const ids = [safe(part.input)?.getAttribute("id")];
    for (let each = /** @type {Element | null} */ (part.element); each && each !== parent.element; each = parentOf(each)) {
      ids.push(attributeOf(each, "id"), ...TEST_IDS.map((name) => each && attributeOf(each, name)));
    }
    part.widget.ids = [...new Set(ids)].flatMap((id) => (id ? [id] : []));
    noteIds(part);
  }
}
