// How soon a report of 500 screens can be used: from opening its map until a screen has been found and is shown.

import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { median, statewalk } from "./program.mjs";

const SCREENS = 500;
const MOST_MS = 2000;

/**
 * A word with no digit, which would be taken for data.
 * @param {number} number
 */
function word(number) {
  return [100, 10, 1].map((unit) => "ka lo mi ne su ta ri vo pe du".split(" ")[Math.floor(number / unit) % 10]).join("");
}

/**
 * A page with a menu bar, links to six below it and to the next, and text enough to fill its picture.
 * @param {number} number
 */
function page(number) {
  const link = (/** @type {number} */ to) => `<a href="${to ? word(to) : "index"}.html">${word(to)} page</a> `;
  const below = [1, 2, 3, 4, 5, 6].map((child) => 6 * number + child).concat(number + 1).filter((to) => to < SCREENS);
  const prose = Array.from({ length: 300 }, (_, index) => word(number * 7 + index * 13)).join(" ");
  return `<!doctype html><title>Site</title><body style="background: hsl(${number * 37} 50% 90%); font: 20px sans-serif">
    <nav>${[0, 1, 2, 3].map(link).join("")}</nav><h1>About ${word(number)}</h1>${below.map(link).join("")}
    <button disabled>Rate ${word(number)}s</button><button disabled>${word(number + 1)}ish</button><p>${prose}</p>`;
}

const folder = mkdtempSync(join(tmpdir(), "bench-"));
try {
  for (let number = 0; number < SCREENS; number++) writeFileSync(join(folder, `${number ? word(number) : "index"}.html`), page(number));
  const { result } = await statewalk(["explore", folder, "--out", join(folder, "run"), "--steps", "2500", "--strategy", "targeted"]);
  const file = join(folder, "run/report.html");
  const { result: doctor } = await statewalk(["doctor"]);
  const browser = await chromium.launch({ executablePath: doctor.checks[1].detail.split(" at ")[1] });
  const times = [];
  for (let round = 0; round < 5; round++) {
    const tab = await browser.newPage();
    const began = performance.now();
    await tab.goto(`${pathToFileURL(file)}#map`);
    await tab.locator("#search").fill(`About ${word(SCREENS - 1)}`);
    await tab.keyboard.press("Enter");
    await tab.locator("#panel img").evaluate((image) => /** @type {HTMLImageElement} */ (image).decode());
    await tab.screenshot({ type: "jpeg" });
    times.push(performance.now() - began);
    await tab.close();
  }
  await browser.close();
  const megabytes = (statSync(file).size / 1e6).toFixed(1);
  console.log(`${result.screens} screens, ${megabytes} MB: usable after ${median(times).toFixed(0)} ms; the target is ${MOST_MS}`);
  process.exitCode = Number(result.screens < SCREENS || median(times) > MOST_MS);
} finally {
  rmSync(folder, { recursive: true });
}
