// Keeps track of where the Tab key takes the focus, and tells a trap from a dialog that holds the focus on purpose.

import { matchesSelector, safe } from "../core/dom.js";
import { violationsOf } from "./violations.js";

const RULE = { impact: "critical", rule: "focus-trap", help: "The keyboard must be able to move the focus on" };
const TAB_STOP = ":is(a[href], button, input:not([type=radio]), select, textarea):not(:disabled, [tabindex^='-'])";
/** Pressing one of these may close what holds the focus. */
const WAY_OUT = "a[href], button, input:is([type=submit], [type=button], [type=reset]), [role=button], [role=link]";
/** Tab may be a part of the text in an editor, and a frame has stops of its own. */
const NOT_JUDGED = "textarea, [contenteditable], iframe";

/** @type {Element[]} */
let stops = [];

function focused() {
  let element = safe(document).activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * The number of the focused element among all that have had the focus, or -1 if there is nothing to judge.
 * @param {boolean} isFirst
 */
export function focusStop(isFirst) {
  if (isFirst) stops = [];
  const element = focused();
  if (!element || matchesSelector(element, `html, body, ${NOT_JUDGED}`)) return -1;
  return stops.includes(element) ? stops.indexOf(element) : stops.push(element) - 1;
}

/**
 * No key has taken the focus out of the stops with these numbers.
 * @param {number[]} numbers
 */
export function focusTraps(numbers) {
  const held = numbers.flatMap((number) => stops[number] ?? []);
  const isElsewhere = (/** @type {Element} */ other) => !held.includes(other) && safe(other).checkVisibility({ visibilityProperty: true });
  const isTrap = !held.some((stop) => matchesSelector(stop, WAY_OUT)) && [...safe(document).querySelectorAll(TAB_STOP)].some(isElsewhere);
  return violationsOf(RULE, isTrap ? held.slice(0, 1) : []);
}
