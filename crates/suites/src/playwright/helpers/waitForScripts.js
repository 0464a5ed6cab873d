/**
 * Waits for a page to load, and for the scripts that its scripts ask for. Until then it may ignore what is typed.
 * @param {import("@playwright/test").Page} page
 */
export async function waitForScripts(page) {
  const pause = (/** @type {number} */ milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds).unref());
  const known = new Set();
  await page.waitForLoadState();
  for (;;) {
    const scripts = (await page.requests()).filter((request) => request.resourceType() === "script" && !known.has(request));
    if (!scripts.length) return;
    scripts.forEach((request) => known.add(request));
    await Promise.race([Promise.allSettled(scripts.map(async (request) => (await request.response())?.finished())), pause(3000)]);
    // The page is idle only once they have run.
    await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 })));
  }
}
