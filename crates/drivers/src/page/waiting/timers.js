// Follows timeouts, intervals and requests for frames as jobs.

import { intercept, native } from "../core/natives.js";
import { pageTime } from "./clock.js";
import { endJob, enterJob, startJob, work } from "./jobs.js";
/** @import { PendingJob } from "./jobs.js" */

/** @type {Map<unknown, { job: PendingJob, handle: number }>} By the id that the page holds. Timeouts and intervals share their ids. */
const timers = new Map();
/** @type {WeakSet<object>} The elements that started a timer when they were pressed, and stopped it when they were let go. */
export const timedPresses = new WeakSet();
/** A timer that is shorter tells a click from a drag, and not from a hold. */
const SHORTEST_HOLD_MS = 300;

/** @param {PendingJob} job one that has just been called off */
function noteTimedPress(job) {
  if (!job.byPress || job.delay < SHORTEST_HOLD_MS || !/^(mouseup|pointerup|click)$/.test(window.event?.type ?? "")) return;
  for (const target of window.event?.composedPath().slice(0, 4) ?? []) timedPresses.add(target);
}

/** @type {(callback: Function, delay: number) => string} */
function timerSite(callback, delay) {
  const source = /** @type {string} */ (native.apply(native.source, callback, []));
  // Every `await sleep(n)` has the same native callback, and only its callers differ.
  const callers = delay > 50 && source.length < 50 ? new Error().stack?.match(/:\d+:\d+/g)?.slice(2, 6).join("") : "";
  let hash = source.length;
  for (let index = 0; index < source.length && index < 120; index++) hash = (hash * 31 + source.charCodeAt(index)) | 0;
  // A delay that is worked out each time is rounded, so that it does not make a new site each time.
  return `${hash}${callers ?? ""}@${delay % 50 === 0 ? delay : `~${Math.round(Math.log2(delay + 1))}`}`;
}

for (const [start, cancel] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
  const repeats = start === "setInterval";
  intercept(window, start, (original, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return native.apply(original, self, [callback, ...rest]);
    const delay = Math.max(0, Number(rest[0]) || 0);
    const job = startJob("timer", timerSite(callback, delay), delay, repeats);
    const run = () => {
      enterJob(job);
      if (repeats) {
        job.due = pageTime() + delay;
      } else {
        timers.delete(id);
        endJob(job);
      }
      native.apply(callback, window, rest.slice(1));
    };
    const id = native.apply(original, self, [run, rest[0]]);
    const timer = { job, handle: id };
    timers.set(id, timer);
    job.catchUp = () => {
      native.clearTimeout(timer.handle);
      timer.handle = native.setTimeout(() => {
        if (repeats) timer.handle = native.apply(original, window, [run, delay]);
        run();
      }, job.due - pageTime());
    };
    return id;
  });
  intercept(window, cancel, (original, self, args) => {
    const id = Number(args[0]);
    const timer = timers.get(id);
    if (timer) noteTimedPress(timer.job);
    endJob(timer?.job, timer?.job === work.running);
    timers.delete(id);
    return native.apply(original, self, timer ? [timer.handle] : args);
  });
}

for (const [start, cancel] of [["requestAnimationFrame", "cancelAnimationFrame"], ["requestIdleCallback", "cancelIdleCallback"]]) {
  /** @type {Map<unknown, PendingJob>} */
  const jobs = new Map();
  intercept(window, start, (original, self, [callback, ...rest]) => {
    if (typeof callback !== "function") return native.apply(original, self, [callback, ...rest]);
    const job = startJob("timer", timerSite(callback, 0));
    /** @param {number | IdleDeadline} time */
    const run = (time) => {
      enterJob(job);
      jobs.delete(id);
      endJob(job);
      callback(typeof time === "number" ? pageTime(time) : time);
    };
    const id = native.apply(original, self, [run, ...rest]);
    jobs.set(id, job);
    return id;
  });
  intercept(window, cancel, (original, self, args) => {
    endJob(jobs.get(args[0]), false);
    jobs.delete(args[0]);
    return native.apply(original, self, args);
  });
}
