/**
 * Listens for the failures that fit a pattern. The function that it returns gives the first, or nothing if none comes
 * within a few seconds: a failure may follow from a timer or a slow request.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {RegExp} pattern
 * @returns {() => Promise<string | undefined>}
 */
export function watchFailures(context, pattern) {
  /** @type {Promise<string>} */
  const first = new Promise((resolve) => {
    const heard = (/** @type {string} */ message) => pattern.test(message) && resolve(message);
    context.on("weberror", (event) => heard(`${event.error().name}: ${event.error().message}`));
    context.on("console", (message) => message.type() === "error" && heard(message.text()));
    context.on("response", (reply) => reply.status() >= 400 && heard(`${reply.request().method()} ${reply.url()} ${reply.status()}`));
  });
  return () => Promise.race([first, new Promise((resolve) => AbortSignal.timeout(3500).addEventListener("abort", () => resolve(undefined)))]);
}
