// copy.mjs REPORT: prints the Playwright test of its first finding.

import { copied, visit } from "./visit.mjs";

await visit(process.argv[2], async (page) => {
  await page.locator("a.row").first().click();
  console.log(await copied(page, "Playwright test"));
});
