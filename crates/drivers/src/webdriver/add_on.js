// The background script of a Firefox add-on that stops writes to other machines.

/** The API of WebExtensions. */
const { browser: firefox } = /** @type {any} */ (globalThis);

/**
 * @param {object} rules
 * @param {string[]} rules.hosts those that may be written to, besides this machine
 * @param {string} rules.mark how the console message begins that tells the driver of a blocked address
 */
export function blockRequests({ hosts, mark }) {
  /** @param {{ url: string, method: string, type: string }} request */
  function decide({ url, method, type }) {
    const { hostname } = new URL(url);
    const isWrite = type === "websocket" || !["GET", "HEAD", "OPTIONS"].includes(method);
    const isLocal = /^(.*\.)?localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1\]$/.test(hostname);
    if (!isWrite || isLocal || hosts.includes(hostname)) return {};
    const code = `window.wrappedJSObject.console.debug(${JSON.stringify(mark)}, ${JSON.stringify(url)})`;
    // The window may show a page in which no add-on runs.
    firefox.tabs.executeScript({ code }).catch(() => {});
    return { cancel: true };
  }
  // The driver stops a form itself, in a way that leaves the page in place.
  const types = ["xmlhttprequest", "websocket", "beacon", "ping", "csp_report", "other"];
  firefox.webRequest.onBeforeRequest.addListener(decide, { urls: ["<all_urls>"], types }, ["blocking"]);
}
