// Finds the elements over which the style sheets reveal something.

import { contains } from "../core/dom.js";
import { listen } from "../core/natives.js";

const REVEALING = ["display", "visibility", "opacity", "height", "max-height", "width", "max-width", "left", "transform", "clip-path"];

/** @type {Element | null} */
let underPointer = null;
listen(window, "mouseover", (event) => (underPointer = /** @type {Element} */ (event.composedPath()[0])), { capture: true });

/** @param {Element} element */
export function isHovered(element) {
  return contains(element, underPointer);
}

/** @type {WeakMap<CSSStyleSheet, { rules: number, selectors: string[] }>} */
const hoverSelectors = new WeakMap();

/**
 * The selectors of hovered elements in `selectorText` that style another element: `.menu` for `.menu:hover ul`.
 * @param {string} selectorText
 */
function hoveredIn(selectorText) {
  return selectorText.split(/,(?![^(]*\))/).flatMap((selector) => {
    const found = /^(.*?):(?:not\(:hover\)|hover|is\([^)]*:hover[^)]*\))([^\s>+~]*)\s*[\s>+~]\s*\S/.exec(selector.trim())
      // Utility frameworks write the hovered ancestor inside the subject: `.item:is(:where(.group):hover *)`.
      ?? /:is\((.*?):hover() \*\)/.exec(selector);
    const hovered = found ? found[1].replace(/.*:is\((?=:where)/, "") + found[2] : "";
    return hovered && CSS.supports(`selector(${hovered})`) ? [hovered] : [];
  });
}

/**
 * @param {CSSRuleList} rules
 * @param {string} parent the selector of the rule in which these are nested
 * @returns {string[]}
 */
function hoveredByRules(rules, parent) {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? hoveredBySheet(rule.styleSheet) : [];
    const selector = rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("&", parent) : parent;
    const { style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
    const reveals = selector.includes(":hover") && REVEALING.some((property) => style?.getPropertyValue(property));
    return [...(reveals ? hoveredIn(selector) : []), ...(cssRules?.length ? hoveredByRules(cssRules, selector) : [])];
  });
}

/** @param {CSSStyleSheet} sheet */
function hoveredBySheet(sheet) {
  let rules;
  try {
    rules = sheet.cssRules;
  } catch {
    // A sheet from another origin cannot be read, so anything shaped like a drop-down menu is tried.
    return ["nav li:has(> ul)", "[aria-haspopup]"];
  }
  let known = hoverSelectors.get(sheet);
  if (known?.rules !== rules.length) {
    known = { rules: rules.length, selectors: hoveredByRules(rules, "") };
    hoverSelectors.set(sheet, known);
  }
  return known.selectors;
}

/** @type {(root: Document | ShadowRoot, found: Set<Element>) => void} */
export function addHoverTargets(root, found) {
  const selectors = new Set([...root.styleSheets, ...root.adoptedStyleSheets].flatMap(hoveredBySheet));
  if (selectors.size) for (const element of root.querySelectorAll([...selectors].join(","))) found.add(element);
}
