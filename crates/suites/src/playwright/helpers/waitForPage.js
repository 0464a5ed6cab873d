/**
 * Takes a step and waits for the page that it loads, which a script may ask for only after a while.
 * @param {import("@playwright/test").Page} page
 * @param {() => Promise<unknown>} step
 */
export async function waitForPage(page, step) {
  await Promise.all([page.waitForEvent("load"), step()]);
  // Something may now lie under the pointer that reacts to it.
  await page.mouse.move(-1, -1);
}
