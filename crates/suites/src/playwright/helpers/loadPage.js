/**
 * Waits for the page that a step loads, and takes the pointer away from whatever has come to lie under it.
 * @param {import("@playwright/test").Page} page
 * @param {Promise<unknown>} step
 */
export async function loadPage(page, step) {
  await Promise.all([page.waitForEvent("load"), step]);
  await page.mouse.move(-1, -1);
}
