// Finds the shortcuts that a page declares, or tells a person about.

import { attributeOf, contains, safe, tagOf } from "../core/dom.js";
import { everyPart, oneLine } from "../core/widgets.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

const CHORD = /(?:(?:ctrl|control|alt|option|shift|cmd|command|meta|⌘)\s*[+-]\s*)+(?:f\d\d?\b|enter\b|space\b|[a-z0-9]\b|[/?.,])/gi;
/** @type {Record<string, string | undefined>} */
const MODIFIERS = { ctrl: "Control", control: "Control", alt: "Alt", option: "Alt", shift: "Shift", cmd: "Meta", command: "Meta", meta: "Meta", "⌘": "Meta" };

/**
 * A chord in the spelling of `aria-keyshortcuts`.
 * @param {string} chord
 */
function normalizeChord(chord) {
  const keys = chord.split(/\s*[+-]\s*(?=.)/);
  return keys.map((key) => MODIFIERS[key.toLowerCase()] ?? key[0].toUpperCase() + key.slice(1)).join("+");
}

/** @param {string | null | undefined} text */
function chordsIn(text) {
  return text?.slice(0, 500).match(CHORD)?.map(normalizeChord) ?? [];
}

/** @param {Element} element a `kbd` */
function keysShownBy(element) {
  const chords = chordsIn(safe(safe(element).parentElement)?.textContent);
  const key = oneLine(safe(element).textContent);
  return chords.length || !/^(\S|F\d\d?|Delete|Home|End|Insert)$/.test(key) ? chords : [normalizeChord(key)];
}

/**
 * @param {SnapshotPart} top the window, or its modal dialog
 * @param {Element[]} declaring visible elements with `aria-keyshortcuts`, and `kbd` elements
 */
export function shortcutsOf(top, declaring) {
  // A shortcut is often declared on a menu item, and works while the menu is closed.
  const elements = [...declaring, ...safe(top.element).querySelectorAll("[aria-keyshortcuts]"), top.element];
  const keys = elements.filter((element) => contains(top.element, element)).flatMap((element) =>
    attributeOf(element, "aria-keyshortcuts")?.split(/\s+/).filter((chord) => chord && chord !== "or").map(normalizeChord)
      ?? (tagOf(element) === "kbd" ? keysShownBy(element) : []));
  for (const { element, widget } of everyPart([top])) {
    if (widget.covered) continue;
    if (widget.name?.includes("+")) keys.push(...chordsIn(widget.name));
    if (widget.can) keys.push(...chordsIn(attributeOf(element, "title")), ...chordsIn(attributeOf(element, "placeholder")));
  }
  return [...new Set(keys)].slice(0, 40);
}
