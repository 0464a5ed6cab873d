// Follows requests, socket and worker messages, database work, file reads and calls to devices as jobs.

import { afterCall, intercept, listen, native } from "../core/natives.js";
import { addressSite, endJob, enterJob, followEvents, owners, startJob, work } from "./jobs.js";
import { noteMessageReceived, noteMessageSent } from "./statistics.js";

/**
 * Follows a method that returns a promise. A rejection is passed on, so it is still unhandled if it was.
 * @type {(owner: object | undefined, name: string, site: (self: any, args: any[]) => string) => void}
 */
function followPromise(owner, name, site) {
  intercept(owner, name, (original, self, args) => {
    const promise = native.apply(original, self, args);
    const job = startJob("request", site(self, args));
    // After input, the browser may put off telling of an unhandled rejection until it has drawn a frame.
    promise.catch(() => (work.frameIsDue = true));
    return promise.finally(() => {
      enterJob(job);
      endJob(job);
    });
  });
}

followPromise(window, "fetch", (_, [address]) => addressSite(address));
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  followPromise(Response.prototype, name, (response) => `body ${addressSite(response.url)}`);
}
for (const name of ["text", "arrayBuffer"]) followPromise(Blob.prototype, name, () => "file");
// Only a secure page has these.
for (const name of ["getFile", "createWritable"]) followPromise(window.FileSystemFileHandle?.prototype, name, () => "file");
for (const name of ["read", "readText", "write", "writeText"]) followPromise(window.Clipboard?.prototype, name, () => "clipboard");
followPromise(window.MediaDevices?.prototype, "getUserMedia", () => "camera");
followPromise(window.Permissions?.prototype, "query", () => "permission");
followPromise(window.Notification, "requestPermission", () => "permission");

for (const name of ["getCurrentPosition", "watchPosition"]) {
  intercept(window.Geolocation?.prototype, name, (original, self, [found, failed, ...rest]) => {
    if (typeof found !== "function") return native.apply(original, self, [found, failed, ...rest]);
    const job = startJob("request", "position");
    const ending = (/** @type {Function | undefined} */ callback) => (/** @type {unknown} */ result) => {
      endJob(job);
      callback?.(result);
    };
    return native.apply(original, self, [ending(found), ending(failed), ...rest]);
  });
}

/** @type {WeakMap<XMLHttpRequest, string>} The sites of requests that run in the background. */
const opened = new WeakMap();
intercept(XMLHttpRequest.prototype, "open", (original, self, args) => {
  if (args.length < 3 || args[2]) opened.set(self, addressSite(args[1]));
  else opened.delete(self);
  return native.apply(original, self, args);
});

afterCall(XMLHttpRequest.prototype, "send", (request) => {
  const site = opened.get(request);
  if (site !== undefined) followEvents(request, startJob("request", site), ["loadend"]);
});
afterCall(WebSocket.prototype, "send", (socket) => {
  const site = `socket ${addressSite(socket.url)}`;
  if (!owners.has(socket)) listen(socket, "message", () => noteMessageReceived(site), { once: true });
  noteMessageSent(site);
  followEvents(socket, startJob("reply", site), ["message", "close"]);
});
afterCall(Worker.prototype, "postMessage", (worker) => followEvents(worker, startJob("reply", "worker"), ["message", "error"]));
afterCall(IDBFactory.prototype, "open", (_, request) => {
  followEvents(request, startJob("request", "open database"), ["success", "error", "blocked"]);
});
afterCall(IDBDatabase.prototype, "transaction", (_, transaction) => {
  followEvents(transaction, startJob("request", "database"), ["complete", "abort"]);
});
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  afterCall(FileReader.prototype, name, (reader) => followEvents(reader, startJob("request", "file"), ["loadend"]));
}
for (const name of ["back", "forward", "go"]) {
  afterCall(History.prototype, name, () => {
    const job = startJob("request", "history");
    listen(window, "popstate", () => endJob(job), { once: true });
    native.setTimeout(() => endJob(job), 200);
  });
}
