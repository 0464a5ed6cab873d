// run.mjs REPORT: uses each part of the report on bazaar.html.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";

import { MARKUP, audit, copied, visit } from "./visit.mjs";

const link = (page, name) => page.getByRole("link", { name }).first();
const seen = (page, words) => page.getByText(words).locator("visible=true").first().waitFor();

async function overview(page) {
  await page.getByRole("heading", { name: "1 finding, and 3 checks failed" }).waitFor();
  assert.match(await page.locator(".first a").getAttribute("href"), /^#finding-/);
  await link(page, 'On "Cellar", no control leads to another screen.').waitFor();
  assert.equal(await page.locator(".curves figcaption").first().innerText().then((caption) => caption.match(/\d+/)[0]), "5");
  assert.equal(await page.getByRole("img", { name: /over time/ }).count(), 3);
  for (const [title, control] of [["Avoided", "Wipe"], ["Out of scope", "Partner"], ["Never enabled", "Someday"]]) {
    const fold = page.locator("#overview details", { has: page.getByText(title, { exact: true }) });
    await fold.locator("summary").click();
    assert.match(await fold.locator("li").innerText(), new RegExp(`^${control} `));
  }
  await audit(page);
}

async function finding(page) {
  await page.locator("a.row").first().focus();
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  await page.goBack();
  await page.locator("a.row:focus").press("Enter");
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  await page.reload();
  const stills = page.locator(".film li");
  assert.deepEqual(await stills.locator("p").allTextContents(), [`1 Click the "${MARKUP}" button`, '2 Click the "Boom" button', "! What is then seen"]);
  const [mark, shot] = await Promise.all([stills.nth(1).locator("i").boundingBox(), stills.nth(1).locator(".shot").boundingBox()]);
  assert.ok(mark.width > 10 && mark.width < shot.width / 2 && mark.x >= shot.x && mark.y + mark.height < shot.y + shot.height);
  await seen(page, /at .*bazaar\.html:\d+/);
  await stills.getByRole("button").first().click();
  await page.getByRole("dialog").locator("img").waitFor();
  await audit(page);
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await stills.getByRole("button").first().click();
  await page.keyboard.press("Escape");
  await page.waitForFunction(() => globalThis.history.state === null);
  assert.match(await copied(page, "replay command"), /^statewalk replay run \w{8}$/);
  assert.match(await copied(page, "Playwright test"), /getByRole\("button", \{ name: "Boom"/);
  assert.match(await copied(page, "bug report"), /^### exception: Error\\: &lt;\/script[^]*\n2\. Click the "Boom" button\n/);
  await audit(page);
}

async function map(page) {
  await link(page, "Map").click();
  const [stage, panel] = [page.locator("#map .stage"), page.locator("#panel")];
  await page.getByRole("heading", { name: "5 screens" }).waitFor();
  const boxes = await page.locator(".node").evaluateAll((nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON()));
  const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(boxes.every((a) => Math.abs(a.width - boxes[0].width) < 1 && !boxes.some((b) => overlap(a, b))));
  await seen(page, "from 3 screens");
  await audit(page);

  for (let press = 0; press < 4; press++) await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok((await page.locator(".node").first().boundingBox()).width > 2 * boxes[0].width);
  const left = await stage.evaluate((box) => box.scrollLeft);
  await page.mouse.move(400, 400);
  await page.mouse.down();
  await page.mouse.move(460, 400, { steps: 4 });
  await page.mouse.up();
  assert.deepEqual([await stage.evaluate((box) => box.scrollLeft), await panel.isHidden()], [left - 60, true]);
  await stage.press("0");
  assert.ok(await stage.evaluate((box) => box.scrollWidth <= box.clientWidth));

  await page.getByRole("searchbox").fill("cellar");
  await seen(page, "2 of 5");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await panel.getByRole("heading", { name: "سلة" }).waitFor();
  assert.equal(await page.locator(".chosen .match").innerText(), 'Has "Cellar door"');
  const outline = (card) => page.locator(card).evaluate((element) => globalThis.getComputedStyle(element).outline);
  assert.notEqual(await outline(".chosen .card"), await outline(".found:not(.chosen) .card"));
  for (let press = 0; press < 4; press++) await page.keyboard.press("Tab");
  assert.equal(await panel.locator(":focus").count(), 1);
  await page.getByRole("searchbox").focus();
  await page.keyboard.press("Enter");
  await panel.getByRole("heading", { name: "Cellar", exact: true }).waitFor();
  assert.equal(await panel.locator(".steps li").last().innerText(), 'Click the "Cellar door" button');
  await audit(page);
  await panel.locator(".ways a").click();
  await panel.getByRole("heading", { name: "Before" }).waitFor();
  assert.equal(await panel.locator(".shot img").count(), 2);
  await audit(page);
  await page.goBack();
  await page.reload();
  await panel.getByRole("heading", { name: "Cellar", exact: true }).waitFor();
  await panel.press("Escape");
  await panel.waitFor({ state: "hidden" });

  await page.locator(".card", { hasText: "Home" }).click();
  await panel.waitFor();
  for (const summary of await panel.locator("summary").all()) await summary.click();
  assert.match(await panel.innerText(), /Wipe button avoided[^]*States 1/);
  assert.ok(await panel.evaluate((box) => box.scrollWidth <= box.clientWidth));
  await audit(page);
  await page.locator(".grip").first().dispatchEvent("click");
  await panel.getByRole("heading", { name: "After" }).waitFor();
}

async function views(page) {
  await link(page, "Views").click();
  for (const name of ["Tree", "Navigation", "Windows", "Disabled", "Dependencies", "Event flow", "Integration"]) {
    await link(page, name).click();
    await page.getByRole("img", { name: `${name}:` }).waitFor();
    await page.getByRole("list", { name: "Legend" }).waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), link(page, "Download SVG").click()]);
    assert.match(await text(await download.createReadStream()), /^<svg /);
    await audit(page);
  }
}

async function checks(page) {
  await link(page, "Checks").click();
  await seen(page, "5 of 5");
  await page.locator("summary.share").first().click();
  await seen(page, "Some that are not covered");
  await audit(page);
  await page.locator(".checks li", { hasText: "No screen is a trap" }).getByRole("link").click();
  await page.locator("#panel").getByRole("heading", { name: /No screen is a trap/ }).waitFor();
  await page.locator("#panel").getByText("no control leads to another screen").waitFor();
  assert.deepEqual([await page.locator('[data-order="3"] b').innerText(), await page.locator("path.lit").count()], ["Cellar", 2]);
  await audit(page);
}

async function theme(page) {
  const paper = () => page.locator("body").evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
  const light = await paper();
  await page.getByRole("button", { name: "Dark" }).click();
  await page.reload();
  assert.notEqual(await paper(), light);
}

async function addresses(page, url) {
  await page.goto(`${url}#view-tree`);
  await page.getByRole("img", { name: "Tree:" }).waitFor();
  await page.goto(`${url}#finding-gone`);
  await page.getByRole("alert").getByText("nothing at #finding-gone").waitFor();
  await audit(page);
}

await visit(process.argv[2], async (page, url) => {
  for (const part of [overview, finding, map, views, checks, addresses, theme]) await part(page, url);
});
