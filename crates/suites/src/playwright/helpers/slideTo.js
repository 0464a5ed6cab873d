/**
 * @param {import("@playwright/test").Locator} slider
 * @param {number} percent
 */
export async function slideTo(slider, percent) {
  const box = await slider.boundingBox();
  if (!box) throw new Error("the slider is not shown");
  await slider.click({ position: { x: 1 + ((box.width - 2) * percent) / 100, y: box.height / 2 } });
}
