/**
 * Takes a step and waits until the server has answered what it sends, so that a reload cannot overtake that.
 * @param {import("@playwright/test").Page} page
 * @param {() => Promise<unknown>} step
 */
export async function waitForSaving(page, step) {
  const saved = page.waitForResponse((response) => response.request().method() !== "GET", { timeout: 5000 });
  // An app may put its request off, or send it through a socket. The checks that follow decide.
  await Promise.all([saved.catch(() => {}), step()]);
}
