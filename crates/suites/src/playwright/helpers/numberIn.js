/**
 * The last number in an element's text, such as 1200 in "1-10 of 1,200".
 * @param {import("@playwright/test").Locator} element
 */
export async function numberIn(element) {
  return Number((await element.innerText()).replaceAll(",", "").match(/\d+/g)?.at(-1));
}
