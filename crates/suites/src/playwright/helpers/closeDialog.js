/**
 * Tries Escape and each button of the dialog that is open, and tells whether that closed it. A dialog that does not
 * declare itself is known by the layer with which it covers the page.
 * @param {import("@playwright/test").Page} page
 */
export async function closeDialog(page) {
  const [declared] = await page.getByRole("dialog").or(page.getByRole("alertdialog")).last().elementHandles();
  const layer = await page.evaluateHandle(() => {
    const covers = (/** @type {Element} */ element) => {
      const { width, height } = element.getBoundingClientRect();
      return ["fixed", "absolute"].includes(getComputedStyle(element).position) && width > 0.9 * innerWidth && height > 0.9 * innerHeight;
    };
    return document.elementsFromPoint(innerWidth / 2, innerHeight / 2).find(covers);
  });
  const dialog = declared ?? layer.asElement();
  if (!dialog) return true;
  const closes = () => dialog.waitForElementState("hidden", { timeout: 500 }).then(() => true, async () => !(await dialog.isVisible().catch(() => false)));
  await page.keyboard.press("Escape");
  for (const button of await page.$$("button, [role=button], input[type=submit], input[type=button]")) {
    if (await closes()) return true;
    // One that the dialog covers takes no click.
    await button.click({ timeout: 300 }).catch(() => {});
  }
  return closes();
}
