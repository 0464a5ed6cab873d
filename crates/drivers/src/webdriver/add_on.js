// The background script of a Firefox add-on. It stops writes to other machines, and does for a worker's requests what
// the driver does for a page's.

/** The API of WebExtensions. */
const { browser: firefox } = /** @type {any} */ (globalThis);
const ALL = ["<all_urls>"];
/** The tab of a request that a shared or service worker has made. */
const NO_TAB = -1;

/**
 * @typedef {object} Rules
 * @property {string[]} hosts those that may be written to, besides this machine
 * @property {string} mark how the console message begins that tells the driver of a blocked address
 * @property {string[]} avoided patterns of the addresses to which no request is sent
 * @property {string} origin the one that gets the headers
 * @property {[string, string][]} headers
 */

/** @param {Rules} rules */
export function guardRequests(rules) {
  blockWrites(rules);
  if (rules.avoided.length > 0) blockAvoided(rules);
  if (rules.headers.length > 0) addHeaders(rules);
}

/** @param {Rules} rules */
function blockWrites({ hosts, mark }) {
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
  firefox.webRequest.onBeforeRequest.addListener(decide, { urls: ALL, types }, ["blocking"]);
}

/** @param {Rules} rules */
function blockAvoided({ avoided }) {
  const literal = (/** @type {string} */ part) => part.replace(/[^\w\s]/g, "\\$&");
  const patterns = avoided.map((pattern) => new RegExp(pattern.split("*").map(literal).join(".*"), "i"));
  /** @param {{ url: string, tabId: number }} request */
  const decide = ({ url, tabId }) => ({ cancel: tabId === NO_TAB && patterns.some((pattern) => pattern.test(url)) });
  firefox.webRequest.onBeforeRequest.addListener(decide, { urls: ALL }, ["blocking"]);
}

/** @param {Rules} rules */
function addHeaders({ origin, headers }) {
  const names = headers.map(([name]) => name.toLowerCase());
  /** @param {{ url: string, tabId: number, requestHeaders: { name: string }[] }} request */
  function decide({ url, tabId, requestHeaders }) {
    if (tabId !== NO_TAB || new URL(url).origin !== origin) return {};
    const kept = requestHeaders.filter(({ name }) => !names.includes(name.toLowerCase()));
    return { requestHeaders: [...kept, ...headers.map(([name, value]) => ({ name, value }))] };
  }
  firefox.webRequest.onBeforeSendHeaders.addListener(decide, { urls: ALL }, ["blocking", "requestHeaders"]);
}
