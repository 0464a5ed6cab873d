// Says which component breaks a rule of accessibility, in words that are equal for its like on any screen.

/** @typedef {{ impact: string, rule: string, help: string }} Rule */

/**
 * Its tag and its first class that holds no number, which would mostly be generated.
 * @param {Element | null} element
 */
function kindOf(element) {
  if (!element) return "";
  const style = (element.getAttribute("class") ?? "").split(/\s+/).find((name) => name && !/\d/.test(name));
  return `${element.localName}${style ? `.${style.slice(0, 40)}` : ""}`;
}

/**
 * One `Violation` of the `ui` crate for each component among the elements.
 * @type {(rule: Rule, elements: Element[]) => object[]}
 */
export function violationsOf(rule, elements) {
  const byComponent = new Map(elements.map((element) => [[kindOf(element.parentElement), kindOf(element)].filter(Boolean).join(" > "), element]));
  return [...byComponent].map(([component, element]) => {
    // A field's content may be a secret, and a cut text would hide that from the caller.
    const text = element.matches("html, body, textarea") ? "" : (element.textContent ?? "").trim().replace(/\s+/g, " ");
    return { ...rule, component, example: text.length > 80 ? "" : text };
  });
}
