/**
 * Listens for exceptions, console errors and failed requests. Each is told as a line that begins with its kind.
 * The function that it returns gives those that fit, once no request is under way and some time has passed or one has
 * come: a failure may follow from a timer or a slow request.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {(url: URL) => boolean} isOwn
 * @param {RegExp} tracking the addresses of analytics, adverts and fonts
 * @returns {(milliseconds: number, fits: (failure: string) => boolean) => Promise<string[]>}
 */
export function watchFailures(context, isOwn, tracking) {
  const [failures, requests] = [/** @type {string[]} */ ([]), new Set()];
  const heard = (/** @type {string} */ line) => failures.push(line.replace(/\bhttps?:\/\/[^/\s]+/gi, "").replace(/[\s\p{Cc}]+/gu, " ").trim());
  const isCall = (/** @type {import("@playwright/test").Request} */ request) => ["fetch", "xhr"].includes(request.resourceType());
  const answered = (/** @type {import("@playwright/test").Request} */ request, /** @type {number | string} */ status) => {
    const url = new URL(request.url());
    if (isOwn(url) || (isCall(request) && !tracking.test(url.href))) heard(`http ${request.method()} ${url.pathname} ${status}`);
  };
  context.on("weberror", (event) => {
    const { name, message, stack } = event.error();
    const frames = (event.page()?.frames() ?? []).map((frame) => frame.url()).filter((url) => url.startsWith("http"));
    const isForeign = frames.map((url) => new URL(url)).some((url) => !isOwn(url) && stack?.includes(url.origin));
    if (!isForeign) heard(`exception ${name}: ${message}`);
  });
  context.on("console", async (message) => {
    if (message.type() !== "error") return;
    const texts = message.args().map((value) => value.evaluate((each) => String(each)).catch(() => ""));
    const [template = "", ...values] = await Promise.all(texts);
    const filled = template.replace(/%[sdifoOc]/g, (mark) => values.splice(0, 1).filter(() => mark !== "%c").join());
    for (const text of [message.text(), [filled, ...values].join(" ")]) heard(`console-error ${text}`);
  });
  context.on("request", (request) => {
    // The requests of a page that is left may end without a word.
    if (request.isNavigationRequest()) requests.clear();
    if (isCall(request)) requests.add(request);
  });
  context.on("response", (reply) => {
    requests.delete(reply.request());
    if (reply.status() >= 400) answered(reply.request(), reply.status());
  });
  context.on("requestfailed", (request) => {
    requests.delete(request);
    // A 5xx that lacks the headers of CORS looks so.
    if (request.failure()?.errorText === "net::ERR_FAILED") answered(request, "failed");
  });
  return async (milliseconds, fits) => {
    const began = Date.now();
    for (let calmSince = began; !failures.some(fits) && Date.now() < Math.min(calmSince, began + 5000) + milliseconds; ) {
      if (requests.size) calmSince = Date.now();
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return failures.filter(fits);
  };
}
