/**
 * Adds headers to the requests for one origin, until the context is closed. Those that a route adds would follow a
 * redirect to any other, so this goes through Chromium's own protocol, which asks at each hop.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {string} origin
 * @param {Record<string, string>} added
 */
export async function addHeaders(context, origin, added) {
  const session = await context.browser()?.newBrowserCDPSession();
  if (!session) throw new Error("headers can be added only in a Chromium that Playwright has started");
  const names = Object.keys(added).map((name) => name.toLowerCase());
  // Chromium replaces a Cookie header as soon as the app has set any cookie.
  const pairs = Object.entries(added).flatMap(([name, value]) => (/^cookie$/i.test(name) ? [...value.matchAll(/([^\s;=]+)=([^;]*)/g)] : []));
  await context.addCookies(pairs.map(([, name, value]) => ({ name, value, url: `${origin}/` })));
  session.on("Fetch.requestPaused", ({ requestId, request }) => {
    const kept = Object.entries(request.headers).filter(([name]) => !names.includes(name.toLowerCase()));
    const headers = [...kept, ...Object.entries(added)].map(([name, value]) => ({ name, value }));
    // The page may have gone meanwhile.
    session.send("Fetch.continueRequest", { requestId, headers }).catch(() => {});
  });
  context.on("close", () => session.detach().catch(() => {}));
  await session.send("Fetch.enable", { patterns: [{ urlPattern: `${origin}/*` }] });
}
