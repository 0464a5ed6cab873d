// Lets this script work in a page that has overwritten the methods of arrays, strings and the like.

/** Each method as it was before the page ran. */
const originals = [Array.prototype, String.prototype, Map.prototype, Set.prototype, Array, Object, JSON, Math].flatMap((owner) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, { value }]) => typeof value === "function")
    .map(([name, { value }]) => ({ owner: /** @type {any} */ (owner), name, value, pages: value })));

/** Whether the page's own have failed this script, and how many calls now run with the originals. */
const restoring = { isNeeded: false, calls: 0 };

/**
 * Swaps the page's methods for the originals, or back, and uses no method itself. Returns whether any had been overwritten.
 * @param {boolean} toOriginals
 */
function swapMethods(toOriginals) {
  let any = false;
  for (let index = 0; index < originals.length; index++) {
    const method = originals[index];
    if (toOriginals) method.pages = method.owner[method.name];
    if (method.pages === method.value) continue;
    any = Reflect.set(method.owner, method.name, toOriginals ? method.value : method.pages) || any;
  }
  return any;
}

/**
 * The page's code runs meanwhile and may need its own methods, so they are taken away only once they have failed.
 * @template T
 * @param {() => Promise<T>} task
 * @returns {Promise<T>}
 */
export async function withWorkingMethods(task) {
  if (!restoring.isNeeded) {
    try {
      return await task();
    } catch (error) {
      restoring.isNeeded = swapMethods(true);
      swapMethods(false);
      if (!restoring.isNeeded) throw error;
    }
  }
  if (!restoring.calls++) swapMethods(true);
  try {
    return await task();
  } finally {
    if (!--restoring.calls) swapMethods(false);
  }
}
