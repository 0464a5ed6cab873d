// Steps a second on TodoMVC: statewalk, and beside it a Playwright loop that uses random controls.
// Both get the same browser, and their clocks run from the first load to the last step.
//
//   node checks/speed.mjs [SECONDS] [BROWSER]

import { execFileSync, spawn } from "node:child_process";
import { createServer } from "node:net";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { SEEDS, explore, median, statewalk } from "./program.mjs";

const TARGET_SPEED = 50;
const MOST_CPU_SHARE = 0.15;
const APPS = fileURLToPath(new URL("apps/apps.sh", import.meta.url));
const seconds = Number(process.argv[2] ?? 20);

/** @returns {Promise<number>} */
async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** @typedef {(url: string, browser: string, seed: number) => Promise<number>} Runner returns steps a second */

/** @type {number[]} statewalk's processor time as a share of its browser's, in each run */
const shares = [];

/** @type {Runner} */
async function explorer(url, browser, seed) {
  const { result, cpu } = await explore(url, ["--time", `${seconds}s`, "--seed", `${seed}`, "--browser", browser]);
  shares.push(cpu.own / cpu.children);
  return result.steps / result.seconds;
}

/** @type {Runner} */
async function playwrightLoop(url, executablePath, seed) {
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  page.setDefaultTimeout(500);
  const controls = page.locator("a[href^='#'], button, input").filter({ visible: true });
  const began = performance.now();
  await page.goto(url, { timeout: 10000 });
  let [steps, random] = [0, seed];
  while (performance.now() - began < seconds * 1000) {
    random = (random * 48271) % 2147483647;
    const control = controls.nth(random % (await controls.count()));
    try {
      if (await control.evaluate((element) => element.matches("input:not([type=checkbox])"))) {
        await control.fill(`Item ${steps}`);
        await control.press("Enter");
        steps += 2;
      } else {
        await control.click();
        steps += 1;
      }
    } catch {
      // The control went away as the list was drawn again: a try, but no step.
    }
  }
  const speed = (steps * 1000) / (performance.now() - began);
  await browser.close();
  return speed;
}

const { result: doctor } = await statewalk(["doctor", ...(process.argv[3] ? ["--browser", process.argv[3]] : [])]);
const [version, browser] = doctor.checks[1].detail.split(" at ");
const port = await freePort();
const url = `http://127.0.0.1:${port}/examples/backbone/`;
execFileSync(APPS, ["install", "todomvc"]);
const server = spawn(APPS, ["serve", "todomvc", `${port}`], { stdio: "ignore" });
try {
  while (!(await fetch(url).then(() => true, () => false))) {
    if (server.exitCode !== null) throw new Error("TodoMVC could not be served");
    await sleep(100);
  }
  console.log(`${version} (${browser}), ${cpus().length} × ${cpus()[0].model}, ${seconds} s a run`);
  for (const [name, runner] of Object.entries({ statewalk: explorer, "Playwright loop": playwrightLoop })) {
    const speeds = [];
    for (const seed of SEEDS) speeds.push(await runner(url, browser, seed));
    console.log(`${name.padEnd(16)} ${median(speeds).toFixed(1)} steps a second (${speeds.map((each) => each.toFixed(1)).join(", ")})`);
    if (runner === explorer && median(speeds) < TARGET_SPEED) process.exitCode = 1;
  }
  console.log(`statewalk's own processor time is ${(100 * median(shares)).toFixed(1)}% of its browser's`);
  if (!(median(shares) < MOST_CPU_SHARE)) process.exitCode = 1;
} finally {
  server.kill();
}
