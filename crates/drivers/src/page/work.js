// Follows requests and other work, and who started each, so that a step waits only for the work that
// it caused. Code that runs outside any followed job counts as caused by the latest action.

/**
 * @typedef {object} Job
 * @property {string} site the code or address behind it, the same on every load
 * @property {string[]} lineage the sites of the jobs that led to it, and its own
 * @property {number} action the number of the action that caused it
 * @property {number} delay how long it will take, where that is known
 * @property {number} born when it was started, in the page's time
 * @property {number} due when it will next run or end, where its delay is known
 * @property {(skipped: number) => void} [catchUp] brings it up to date after a skip of the page's time
 * @property {number} rounds how often a timer of its lineage has come round again
 * @property {"timer" | "request" | "reply"} kind
 * @property {boolean} [byHover] whether the pointer started it by coming near
 * @property {boolean} [skipped]
 */

/** Work due later than this is never waited for. */
const LATEST_MS = 10000;
/** After this many rounds, a timer that sets itself again is a loop. */
const LOOP_ROUNDS = 3;

const work = {
  /** Rises each time that the page has settled. */
  action: 0,
  /** Whether the page has had any input. */
  touched: false,
  /** Whether the present action pressed a button of the mouse. */
  pressed: false,
  /** Rises with every sign that the page's own scheduler has more to run. */
  activity: 0,
  /** Whether the page reacts to things that the browser reports only with the next frame. */
  watchesFrames: false,
  /** @type {Set<Job>} */
  pending: new Set(),
  /** @type {Job | null} */
  running: null,
  /** @type {(job: Job, completed: boolean) => void} */
  onEnd: () => {},
};

/** @type {WeakMap<object, Job | null>} The job on whose behalf an object's events fire. */
const owners = new WeakMap();
/** @type {Job} Stands for whatever a server sends unasked. */
const PUSHED = { site: "push", lineage: [], action: -1, delay: 0, born: 0, due: 0, rounds: LOOP_ROUNDS, kind: "reply" };

/** @returns {Job | null} */
function currentJob() {
  const source = window.event?.target;
  if (window.event?.isTrusted && window.event instanceof UIEvent) return null;
  if (work.running || !source) return work.running;
  const owner = owners.get(source);
  if (source instanceof WebSocket || source instanceof EventSource) {
    return owner?.action === work.action || window.event?.type === "open" ? null : PUSHED;
  }
  return source instanceof MessagePort ? (owners.get(MessagePort) ?? null) : (owner ?? null);
}

/**
 * @param {Job["kind"]} kind
 * @param {string} site
 */
function startJob(kind, site, delay = 0, repeats = false) {
  const parent = currentJob();
  const lineage = parent?.lineage ?? [];
  const again = lineage.includes(site);
  /** @type {Job} */
  const job = {
    kind,
    site,
    delay,
    born: pageTime(),
    due: pageTime() + delay,
    lineage: again ? lineage : [...lineage.slice(-7), site],
    action: parent?.action ?? work.action,
    byHover: parent ? parent.byHover : /^(mouse|pointer)(over|enter|move|out|leave)$/.test(window.event?.type ?? ""),
    rounds: (parent?.rounds ?? 0) + (repeats ? LOOP_ROUNDS : again && kind === "timer" ? (delay > 100 ? LOOP_ROUNDS : 1) : 0),
  };
  const ambient = job.rounds >= LOOP_ROUNDS && job.action !== work.action;
  if (delay <= LATEST_MS && !ambient) work.pending.add(job);
  return job;
}

/** @param {Job | null | undefined} job */
function endJob(job, completed = true) {
  if (job && work.pending.delete(job)) work.onEnd(job, completed);
}

let entries = 0;

/**
 * Makes `job` the running one for the rest of this task. Nothing tells when a task's promise reactions
 * are done, so a chain of reactions of our own outlasts all but the longest.
 * @param {Job} job
 */
async function enter(job) {
  const entry = ++entries;
  work.running = job;
  for (let turn = 0; turn < 40; turn++) {
    await undefined;
    if (entry !== entries) return;
  }
  work.running = null;
}

/** @param {unknown} address */
function addressSite(address) {
  return String(address instanceof Request ? address.url : address).replace(/[?#].*/, "").replace(/\w*\d\w*/g, "*").slice(0, 200);
}

/**
 * Follows a method that returns a promise. A rejection is passed on, so it is still unhandled if it was.
 * @param {object} owner
 * @param {string} name
 * @param {(self: any, args: any[]) => string} site
 */
function followPromise(owner, name, site) {
  intercept(owner, name, (original, self, args) => {
    const promise = native.apply(original, self, args);
    const job = startJob("request", site(self, args));
    // After input, the browser may put off telling of an unhandled rejection until it has drawn a frame.
    promise.catch(() => (frameIsDue = true));
    return promise.finally(() => {
      enter(job);
      endJob(job);
    });
  });
}

followPromise(window, "fetch", (_, [address]) => addressSite(address));
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  followPromise(Response.prototype, name, (response) => `body ${addressSite(response.url)}`);
}
for (const name of ["text", "arrayBuffer"]) followPromise(Blob.prototype, name, () => "file");

/**
 * Follows work that is over when `source` fires one of `endings`.
 * @param {EventTarget} source
 * @param {Job} job
 * @param {string[]} endings
 */
function followEvents(source, job, endings) {
  endJob(owners.get(source), false);
  owners.set(source, job);
  for (const type of endings) overhear(source, type, () => endJob(job), { once: true });
}

/** @type {WeakMap<XMLHttpRequest, string>} The sites of requests that run in the background. */
const opened = new WeakMap();
intercept(XMLHttpRequest.prototype, "open", (original, self, args) => {
  if (args.length < 3 || args[2]) opened.set(self, addressSite(args[1]));
  else opened.delete(self);
  return native.apply(original, self, args);
});

/**
 * @param {object} owner
 * @param {string} name
 * @param {(self: any, result: any) => void} follow
 */
function after(owner, name, follow) {
  intercept(owner, name, (original, self, args) => {
    const result = native.apply(original, self, args);
    follow(self, result);
    return result;
  });
}

after(XMLHttpRequest.prototype, "send", (request) => {
  const site = opened.get(request);
  if (site !== undefined) followEvents(request, startJob("request", site), ["loadend"]);
});
after(WebSocket.prototype, "send", (socket) => {
  const site = `socket ${addressSite(socket.url)}`;
  if (!owners.has(socket)) overhear(socket, "message", () => heardFrom(site), { once: true });
  sentTo(site);
  followEvents(socket, startJob("reply", site), ["message", "close"]);
});
after(Worker.prototype, "postMessage", (worker) => followEvents(worker, startJob("reply", "worker"), ["message", "error"]));
after(IDBFactory.prototype, "open", (_, request) => {
  followEvents(request, startJob("request", "open database"), ["success", "error", "blocked"]);
});
after(IDBDatabase.prototype, "transaction", (_, transaction) => {
  followEvents(transaction, startJob("request", "database"), ["complete", "abort"]);
});
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  after(FileReader.prototype, name, (reader) => followEvents(reader, startJob("request", "file"), ["loadend"]));
}
for (const name of ["back", "forward", "go"]) {
  after(History.prototype, name, () => {
    const job = startJob("request", "history");
    overhear(window, "popstate", () => endJob(job), { once: true });
    native.setTimeout(() => endJob(job), 200);
  });
}

// Frameworks schedule their rendering through message ports.
after(MessagePort.prototype, "postMessage", () => {
  const job = currentJob();
  owners.set(MessagePort, job);
  if (!job || job.action === work.action) work.activity++;
});
after(IntersectionObserver.prototype, "observe", () => (work.watchesFrames = true));
overhear(window, "pointerdown", () => (work.pressed = true), { capture: true });
for (const type of ["pointerdown", "keydown"]) overhear(window, type, () => (work.touched = true), { capture: true });
