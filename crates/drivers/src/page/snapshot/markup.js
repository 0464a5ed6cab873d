// Notes the tags and classes that have been drawn. Data reuses them and other code brings its own, so new ones
// are a cheap sign that code has run for the first time, on the server too.

import { attributeOf, tagOf } from "../core/dom.js";

const MOST_MARKUP = 20000;

/** @type {Set<string>} Tags, classes, and whole class attributes. */
const markup = new Set();
/** @type {string[]} The tags and classes that this document has not reported to the driver yet. */
export const freshMarkup = [];

/** @param {string} kind */
function noteKind(kind) {
  if (markup.has(kind) || markup.size > MOST_MARKUP) return;
  markup.add(kind);
  freshMarkup.push(kind);
}

/** @param {Element} element */
export function noteMarkup(element) {
  noteKind(tagOf(element));
  const classes = attributeOf(element, "class");
  if (!classes || markup.has(` ${classes}`) || markup.size > MOST_MARKUP) return;
  markup.add(` ${classes}`);
  for (const name of classes.split(/\s+/)) noteKind(`.${name.replace(/[\da-f]{8,}|\d+/g, "").slice(0, 80)}`);
}
