// Finds what only the pointer can press. A scanner of markup cannot, since it does not know which elements listen.

import { matchesSelector, safe } from "../core/dom.js";
import { CAN } from "../core/widgets.js";
import { listensFor } from "../snapshot/listeners.js";
import { latest } from "../snapshot/snapshot.js";
import { violationsOf } from "./violations.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

/** Any `tabindex` counts, since a script may move the focus there by the arrow keys. */
const FOCUSABLE = "a[href], button, input, select, textarea, summary, label, [tabindex], [contenteditable]";
const RULE = { impact: "serious", rule: "keyboard-reachable", help: "A control must be reachable by the keyboard" };

/** @param {SnapshotPart} part */
function isOnlyForPointer({ element, widget }) {
  const isControl = ["element", "button", "link"].includes(widget.role) && widget.name && !widget.covered && !widget.disabled;
  return isControl && widget.can & listensFor(element) & CAN.click && matchesSelector(element, ":not(svg *)")
    && !safe(element).closest(FOCUSABLE) && !safe(element).querySelector(FOCUSABLE);
}

export function keyboardViolations() {
  return violationsOf(RULE, latest.parts.filter(isOnlyForPointer).map(({ element }) => element));
}
