// Opens a report from disk in Chromium, and holds what must be true of every page of it.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const MARKUP = "</script><img src=x onerror=alert(1)>";

/** No console message, dialog or request may come while `use` runs. */
export async function visit(file, use) {
  const browser = await chromium.launch({ executablePath: process.env.CHROME });
  try {
    const context = await browser.newContext({ viewport: { width: 1100, height: 600 }, permissions: ["clipboard-read", "clipboard-write"] });
    const page = await context.newPage();
    const url = pathToFileURL(file).href;
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("dialog", (dialog) => complaints.push(dialog.message()));
    page.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("data:") || complaints.push(request.url()));
    await page.goto(url);
    await use(page, url);
    assert.deepEqual(complaints, []);
  } finally {
    await browser.close();
  }
}

/** What is shown is accessible and keeps to the window: light and wide, and dark at a phone's width. */
export async function audit(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [["dark", 360], ["light", 1100]]) {
    await page.setViewportSize({ width, height: 600 });
    await page.emulateMedia({ colorScheme });
    await page.waitForFunction((isDark) => globalThis.document.querySelector("#theme").ariaPressed === String(isDark), colorScheme === "dark");
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"], preload: false }));
    const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(grave.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`), [], page.url());
    assert.ok(await page.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth), `${page.url()} is wider than ${width}`);
  }
  assert.equal(await page.locator('img[src="x"]').count(), 0);
  const broken = await page.locator("img:visible").evaluateAll((images) => Promise.all(images.map((image) => image.decode().then(() => 0, () => 1))));
  assert.ok(!broken.includes(1), `${page.url()} has a broken picture`);
}

export async function copied(page, name) {
  await page.getByRole("button", { name }).click();
  await page.getByText("Copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}
