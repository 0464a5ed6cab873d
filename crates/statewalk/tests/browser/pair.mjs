// pair.mjs REPORT VERDICT WORDS: opens the first entry of a report of `test` or `diff`.

import assert from "node:assert/strict";

import { audit, visit } from "./visit.mjs";

const [file, verdict, words] = process.argv.slice(2);

await visit(file, async (page) => {
  await page.getByRole("heading", { name: new RegExp(verdict) }).waitFor();
  await audit(page);
  await page.locator("a.row").first().click();
  await page.getByText(words).locator("visible=true").first().waitFor();
  await audit(page);
  const [before, after] = await Promise.all([0, 1].map((side) => page.locator(".pair:visible img").nth(side).boundingBox()));
  assert.ok(before.y === after.y && before.x + before.width < after.x);
});
