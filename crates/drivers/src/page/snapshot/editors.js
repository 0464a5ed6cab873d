// Finds code editors. They draw their text themselves, and take the keys through a field that cannot be seen.

import { safe, unhidden } from "../core/dom.js";
import { native } from "../core/natives.js";
import { CAN, oneLine } from "../core/widgets.js";
import { newPart } from "./parts.js";
import { fieldWidget, isField } from "./roles.js";
/** @import { InheritedState, SnapshotPart } from "../core/widgets.js" */

/** A field up to this wide, in pixels, is not there to be looked at. */
const HIDDEN_FIELD_WIDTH = 24;
/** How many levels above its field an editor begins at most, and how many of its elements are looked at. */
const EDITOR_LEVELS = 3;
const EDITOR_ELEMENTS = 150;

/** @returns {Map<Element, Element>} for the element that shows each editor's text, its field */
export function findEditors() {
  const editors = new Map();
  for (const field of unhidden(document).querySelectorAll("textarea, [role=textbox]")) {
    const takesKeys = field instanceof HTMLTextAreaElement || Reflect.get(field, "editContext");
    const surface = takesKeys && isOutOfView(field) && surfaceNear(field);
    if (surface && !editors.has(surface)) editors.set(surface, field);
  }
  return editors;
}

/** @param {Element} field */
function isOutOfView(field) {
  const box = safe(field).getClientRects()[0];
  if (!box) return false;
  // An editor that wraps its lines gives the field their width, and puts it behind them.
  const { opacity, zIndex } = native.style(field);
  return box.width <= HIDDEN_FIELD_WIDTH || safe(safe(field).parentElement)?.clientHeight === 0 || opacity === "0" || Number(zIndex) < 0;
}

/**
 * Finds what a person would click in order to write. It is not a field, but it has a text cursor.
 * @param {Element} field
 */
function surfaceNear(field) {
  const looksEditable = (/** @type {Element} */ each) =>
    safe(each).clientWidth > 2 * HIDDEN_FIELD_WIDTH && safe(each).clientHeight > 0 && !isField(each) && native.style(each).cursor === "text";
  const { body } = unhidden(document);
  let host = safe(field).parentElement;
  for (let level = 0; host && host !== body && level < EDITOR_LEVELS; level++, host = safe(host).parentElement) {
    const surface = [host, ...safe(host).querySelectorAll("div")].slice(0, EDITOR_ELEMENTS).find(looksEditable);
    if (surface) return surface;
  }
  return undefined;
}

/** @type {(surface: Element, field: Element, inherited: InheritedState) => SnapshotPart} */
export function editorPart(surface, field, inherited) {
  const widget = fieldWidget("textbox", field);
  widget.value = oneLine(safe(surface).textContent);
  widget.can |= CAN.editingKeys | (inherited.delegated & CAN.rightClick);
  return { ...newPart(surface, widget, [], inherited), input: field };
}
