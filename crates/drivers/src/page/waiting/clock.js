// The page's time, which can skip ahead while a step has only timers left to wait for.
//
// Every clock that the page can read moves with its timers, so code that measures how long it has slept finds what
// it asked for. To the page, a skip looks like a moment in which its thread was busy.

import { intercept, native } from "../core/natives.js";

let skippedMs = 0;
/** @type {{at: number, ms: number}[]} */
const skips = [];

/** @param {number} time a reading of the real clock */
export function pageTime(time = native.now()) {
  return time + skippedMs;
}

/** @param {number} ms */
export function advanceClock(ms) {
  skippedMs += ms;
  skips[skips.length] = { at: native.now(), ms };
}

/** @type {(original: Function, self: unknown, args: unknown[]) => number} */
const readAhead = (original, self, args) => native.apply(original, self, args) + skippedMs;
intercept(Date, "now", readAhead);
intercept(Performance.prototype, "now", readAhead);

// Vue 2 drops an event that is older than its listener. Only the skips before an event count for it.
const timeStamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp") ?? {};
intercept(timeStamp, "get", (original, self, args) => {
  const time = native.apply(original, self, args);
  let skipped = skippedMs;
  for (let index = skips.length - 1; index >= 0 && skips[index].at > time; index--) skipped -= skips[index].ms;
  return time + skipped;
});
Object.defineProperty(Event.prototype, "timeStamp", timeStamp);

const dateNow = Date.now;
window.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (original) => new original(dateNow()).toString(),
  construct: (original, args, kind) => Reflect.construct(original, args.length ? args : [dateNow()], kind),
});
