/**
 * Drags an element a short way down and to the right.
 * @param {import("@playwright/test").Locator} element
 */
export async function dragAway(element) {
  const { mouse } = element.page();
  await element.hover();
  const box = await element.boundingBox();
  if (!box) throw new Error("the element is not shown");
  await mouse.down();
  await mouse.move(box.x + box.width / 2 + 240, box.y + box.height / 2 + 120, { steps: 4 });
  await mouse.up();
}
