/**
 * Drops a file onto an element.
 * @param {import("@playwright/test").Locator} element
 * @param {string} name
 * @param {string} base64 its content
 */
export async function dropFile(element, name, base64) {
  const dataTransfer = await element.page().evaluateHandle(([fileName, content]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(content), (character) => character.charCodeAt(0))], fileName));
    return transfer;
  }, [name, base64]);
  for (const type of ["dragenter", "dragover", "drop"]) await element.dispatchEvent(type, { dataTransfer });
}
