// Tracks the page's pending work as jobs, each with the action that caused it, so that a step waits only for its own
// work. Code that runs outside any tracked job counts as caused by the latest action.

import { afterCall, listen } from "../core/natives.js";
import { pageTime } from "./clock.js";

/**
 * @typedef {object} PendingJob
 * @property {string} site the code or address behind it, the same on every load
 * @property {string[]} ancestry the sites of the jobs that led to it, and its own
 * @property {number} action the number of the action that caused it
 * @property {number} delay how long it will take, where that is known
 * @property {number} startedAt when it was started, in the page's time
 * @property {number} due when it will next run or end, where its delay is known
 * @property {(skipped: number) => void} [catchUp] brings it up to date after a skip of the page's time
 * @property {number} rounds how often a timer of its ancestry has come round again
 * @property {"timer" | "request" | "reply"} kind
 * @property {boolean} [byHover] whether the pointer started it by coming near
 * @property {boolean} [byPress] whether a button of the mouse started it by going down
 * @property {boolean} [skipped]
 */

/** Work due later than this is never waited for. */
const LATEST_MS = 10000;
/** After this many rounds, a timer that sets itself again is a loop. */
export const LOOP_ROUNDS = 3;

export const work = {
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
  /** Whether something has happened that the page will hear of with the next frame. */
  frameIsDue: false,
  /** @type {Set<PendingJob>} */
  pending: new Set(),
  /** @type {PendingJob | null} */
  running: null,
  /** @type {(job: PendingJob, completed: boolean) => void} */
  onEnd: () => {},
};

/** @type {WeakMap<object, PendingJob | null>} The job on whose behalf an object's events fire. */
export const owners = new WeakMap();
/** @type {PendingJob} Stands for whatever a server sends unasked. */
const PUSHED = { site: "push", ancestry: [], action: -1, delay: 0, startedAt: 0, due: 0, rounds: LOOP_ROUNDS, kind: "reply" };

/** @returns {PendingJob | null} */
export function currentJob() {
  const source = window.event?.target;
  if (window.event?.isTrusted && window.event instanceof UIEvent) return null;
  if (work.running || !source) return work.running;
  const owner = owners.get(source);
  if (source instanceof WebSocket || source instanceof EventSource) {
    return owner?.action === work.action || window.event?.type === "open" ? null : PUSHED;
  }
  return source instanceof MessagePort ? (owners.get(MessagePort) ?? null) : (owner ?? null);
}

/** @type {(kind: PendingJob["kind"], site: string, delay?: number, repeats?: boolean) => PendingJob} */
export function startJob(kind, site, delay = 0, repeats = false) {
  const parent = currentJob();
  const ancestry = parent?.ancestry ?? [];
  const again = ancestry.includes(site);
  /** @type {PendingJob} */
  const job = {
    kind,
    site,
    delay,
    startedAt: pageTime(),
    due: pageTime() + delay,
    ancestry: again ? ancestry : [...ancestry.slice(-7), site],
    action: parent?.action ?? work.action,
    byHover: parent ? parent.byHover : /^(mouse|pointer)(over|enter|move|out|leave)$/.test(window.event?.type ?? ""),
    byPress: parent ? parent.byPress : /^(mouse|pointer)down$/.test(window.event?.type ?? ""),
    rounds: (parent?.rounds ?? 0) + (repeats ? LOOP_ROUNDS : again && kind === "timer" ? (delay > 100 ? LOOP_ROUNDS : 1) : 0),
  };
  const isBackground = job.rounds >= LOOP_ROUNDS && job.action !== work.action;
  if (delay <= LATEST_MS && !isBackground) work.pending.add(job);
  return job;
}

/** @param {PendingJob | null | undefined} job */
export function endJob(job, completed = true) {
  if (job && work.pending.delete(job)) work.onEnd(job, completed);
}

let entries = 0;

/**
 * Makes `job` the running one for the rest of this task. Nothing tells when a task's promise reactions
 * are done, so a chain of reactions of our own outlasts all but the longest.
 * @param {PendingJob} job
 */
export async function enterJob(job) {
  const entry = ++entries;
  work.running = job;
  for (let turn = 0; turn < 40; turn++) {
    await undefined;
    if (entry !== entries) return;
  }
  work.running = null;
}

/** @param {unknown} address */
export function addressSite(address) {
  return String(address instanceof Request ? address.url : address).replace(/[?#].*/, "").replace(/\w*\d\w*/g, "*").slice(0, 200);
}

/**
 * Follows work that is over when `source` fires one of `endings`.
 * @type {(source: EventTarget, job: PendingJob, endings: string[]) => void}
 */
export function followEvents(source, job, endings) {
  endJob(owners.get(source), false);
  owners.set(source, job);
  for (const type of endings) listen(source, type, () => endJob(job), { once: true });
}

// Frameworks schedule their rendering through message ports.
afterCall(MessagePort.prototype, "postMessage", () => {
  const job = currentJob();
  owners.set(MessagePort, job);
  if (!job || job.action === work.action) work.activity++;
});
afterCall(IntersectionObserver.prototype, "observe", () => (work.watchesFrames = true));
listen(window, "pointerdown", () => (work.pressed = true), { capture: true });
for (const type of ["pointerdown", "keydown"]) listen(window, type, () => (work.touched = true), { capture: true });
