// Reads all the text that a picture of this frame could show, uncut and in its order, so that the driver's caller
// can look for secrets in it. The secrets themselves are never handed to a page.

import { boxOf, drawnChildren, frameIds, tagOf, unhidden } from "../core/dom.js";
import { area, overlap, viewport } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { styledText } from "./aria.js";

/**
 * What an element draws that is in no text node.
 * @param {Element} element
 */
function ownText(element) {
  if (element instanceof HTMLInputElement) {
    return `${["password", "checkbox", "radio"].includes(element.type) ? "" : element.value}\n${element.placeholder}`;
  }
  if (element instanceof HTMLTextAreaElement) return `${element.value}\n${element.placeholder}`;
  if (element instanceof HTMLSelectElement) return [...element.options].map((option) => option.label).join("\n");
  return element instanceof HTMLImageElement ? element.alt : "";
}

/** @returns {[string, string[]]} the text, with a line for each block, and the ids of the frames that are drawn */
export function visibleText() {
  /** @type {string[]} */
  const pieces = [];
  /** @type {string[]} */
  const frames = [];
  /** @param {Element} element */
  const read = (element) => {
    const { display, visibility } = native.style(element);
    if (display === "none") return;
    const isVisible = visibility === "visible";
    const isInView = isVisible && area(overlap(boxOf(element), viewport())) > 0;
    const border = display.startsWith("inline") || display === "contents" ? "" : "\n";
    const frame = frameIds.known.get(element);
    if (frame) frames.push(frame);
    pieces.push(border, isInView ? styledText(element, "::before") : "", isVisible ? ownText(element) : "");
    for (const child of drawnChildren(element)) {
      if (child instanceof Element) read(child);
      else if (child instanceof Text && isVisible && tagOf(element) !== "noscript") pieces.push(child.data);
    }
    pieces.push(isInView ? styledText(element, "::after") : "", border);
  };
  if (unhidden(document).documentElement) read(unhidden(document).documentElement);
  return [pieces.join(""), frames];
}
