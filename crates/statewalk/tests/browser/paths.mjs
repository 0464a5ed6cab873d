// paths.mjs REPORT URL: takes the path that the report gives to each screen, and prints their lengths.

import assert from "node:assert/strict";

import { visit } from "./visit.mjs";

const [file, start] = process.argv.slice(2);

await visit(file, async (page, url) => {
  const app = await page.context().newPage();
  const lengths = [];
  const screens = await page.locator(".node").count();
  for (let screen = 0; screen < screens; screen++) {
    await page.goto(`${url}#screen-${screen}`);
    await page.locator(".node").nth(screen).and(page.locator(".chosen")).waitFor();
    const steps = await page.locator("#panel .steps li").allTextContents();
    await app.goto(start);
    for (const step of steps) {
      const [, name, role] = step.match(/^Click the "(.*)" (link|button)$/);
      await app.getByRole(role, { name, exact: true }).click();
    }
    assert.equal(await app.locator("h1:visible").last().innerText(), await page.locator("#panel h2").innerText(), steps.join("; "));
    lengths.push(steps.length);
  }
  process.stdout.write(lengths.sort().join(" "));
});
