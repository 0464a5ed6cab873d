// Runs axe-core, in a world of its own beside the page's.

import { violationsOf } from "./violations.js";

/** @typedef {{ id: string, impact: string | null, help: string, nodes: { element?: Element }[] }} AxeResult */

/** Levels A and AA of WCAG 2.2. */
const TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/** These rules measure every element, which takes seconds on a page with more elements than this. */
const SLOW_RULES = ["color-contrast", "target-size", "link-in-text-block"];
const MOST_MEASURED = 1500;
const MOST_ELEMENTS = 6000;

/**
 * Returns the JSON of the violations, or of null for a page that is too large.
 * @param {{ run(context: Document, options: object): Promise<{ violations: AxeResult[] }> }} axe
 */
export async function axeViolations(axe) {
  const elements = document.querySelectorAll("*").length;
  if (elements > MOST_ELEMENTS) return "null";
  const rules = Object.fromEntries(SLOW_RULES.map((rule) => [rule, { enabled: elements <= MOST_MEASURED }]));
  // With no preloading it sends no request, and with no selectors it is quicker.
  const options = { runOnly: TAGS, rules, resultTypes: ["violations"], elementRef: true, selectors: false, iframes: false, preload: false };
  const { violations } = await axe.run(document, options);
  return JSON.stringify(violations.flatMap(({ id, impact, help, nodes }) =>
    violationsOf({ impact: impact ?? "moderate", rule: id, help }, nodes.flatMap(({ element }) => element ?? []))));
}
