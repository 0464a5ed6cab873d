import fs from "node:fs";
import path from "node:path";

/**
 * Answers an origin's requests with the files of a folder.
 * @param {import("@playwright/test").BrowserContext} context
 * @param {string} origin
 * @param {string} folder
 */
export async function serveFolder(context, origin, folder) {
  await context.route(`${origin}/**`, (route) => {
    const file = path.join(folder, decodeURIComponent(new URL(route.request().url()).pathname).replace(/\/$/, "/index.html"));
    const isServed = !path.relative(folder, file).startsWith("..") && fs.statSync(file, { throwIfNoEntry: false })?.isFile();
    return route.fulfill(isServed ? { path: file } : { status: 404 });
  });
}
