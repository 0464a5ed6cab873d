/**
 * Lets nothing but reading reach a host that is not the app's own.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {(url: URL) => boolean} isOwn
 */
export async function blockWrites(context, isOwn) {
  const isOther = (/** @type {URL} */ url) => !isOwn(url);
  const reads = ["GET", "HEAD", "OPTIONS"];
  await context.route(isOther, (route) => (reads.includes(route.request().method()) ? route.fallback() : route.abort("blockedbyclient")));
  await context.routeWebSocket(isOther, (socket) => socket.close());
}
