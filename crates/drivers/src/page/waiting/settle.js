// Waits for the work that an action caused, and then takes a snapshot.

import { unhidden } from "../core/dom.js";
import { hasNoScripting, listen, native } from "../core/natives.js";
import { countOwnTime } from "../core/own_time.js";
import { isControl } from "../core/widgets.js";
import { takeSnapshot } from "../snapshot/snapshot.js";
import { advanceClock, pageTime } from "./clock.js";
import { LOOP_ROUNDS, addressSite, followEvents, startJob, work } from "./jobs.js";
import { LIMIT_MS, giveUpOn, isEndless, isFrame, isOnTrial, isSilentSocket, isSlow, isWorthWaiting, updateCredit, waitSettings } from "./statistics.js";
import { watchChanges } from "./volatile.js";
/** @import { Widget } from "../core/widgets.js" */
/** @import { PendingJob } from "./jobs.js" */

/** Animations up to this long are run to their end at once. Longer ones may be meant to be read. */
const SKIPPED_ANIMATION_MS = 1000;
/** However much work follows an action, the step ends after this long. */
const LONGEST_STEP_MS = 8000;
/** A timer that is due sooner is not worth a skip. */
const SHORTEST_SKIP_MS = 15;
/** How far the clock moves between two frames of an animation that a script draws. */
const FRAME_SKIP_MS = 250;
const SHORTEST_HOLD_MS = 1000;
const LONGEST_HOLD_MS = 5000;

const turns = new MessageChannel();
/** @type {(() => void)[]} */
const waitingForTurn = [];
turns.port1.onmessage = () => waitingForTurn.shift()?.();

let settleCalls = 0;
let failures = 0;
for (const type of ["error", "unhandledrejection"]) listen(window, type, () => failures++);

/**
 * Lets the tasks that are already queued run.
 * @returns {Promise<void>}
 */
function nextTurn() {
  return new native.Promise((resolve) => {
    waitingForTurn.push(resolve);
    native.apply(native.post, turns.port2, [0]);
  });
}

/**
 * Waits until a frame has been drawn and its observers told. A hidden frame draws none.
 * @returns {Promise<void>}
 */
function nextFrame() {
  return new native.Promise((resolve) => {
    const observer = new native.IntersectionObserver(() => done());
    const timer = native.setTimeout(() => done(), 100);
    const done = () => {
      observer.disconnect();
      native.clearTimeout(timer);
      resolve();
    };
    const watched = work.watchesFrames;
    if (unhidden(document).documentElement) observer.observe(unhidden(document).documentElement);
    work.watchesFrames = watched;
  });
}

/**
 * @param {PendingJob[]} ended collects the slow timers that fire from now on
 * @param {() => void} [then] called when any job ends
 */
function collectEnded(ended, then) {
  work.onEnd = (job, completed) => {
    if (completed && isSlow(job) && job.skipped === false) ended.push(job);
    then?.();
  };
}

/** @type {(limit: number, ended: PendingJob[]) => Promise<void>} */
function nextJobEnd(limit, ended) {
  return new native.Promise((resolve) => {
    const timer = native.setTimeout(resolve, limit);
    collectEnded(ended, () => {
      native.clearTimeout(timer);
      resolve();
    });
  });
}

/** @type {WeakSet<Animation>} */
const seenAnimations = new WeakSet();

function finishAnimations() {
  for (const animation of unhidden(document).getAnimations()) {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (seenAnimations.has(animation) || animation.playState !== "running" || !Number.isFinite(end)) continue;
    seenAnimations.add(animation);
    if (end <= SKIPPED_ANIMATION_MS && animation.playbackRate) {
      animation.finish();
      work.frameIsDue = true;
    } else {
      const name = animation instanceof CSSAnimation ? animation.animationName : "";
      const job = startJob("timer", `animation ${name}@${end}`, end);
      job.catchUp = (skipped) => (animation.currentTime = Number(animation.currentTime) + skipped * animation.playbackRate);
      followEvents(animation, job, ["finish", "cancel"]);
    }
  }
}

/** @type {WeakMap<HTMLImageElement, number>} The last action in which each was followed. */
const seenImages = new WeakMap();

/** An image's size, and with it whether the link around it shows, is known only once it has come or failed. */
function followImages() {
  for (const image of unhidden(document).images) {
    if (image.complete || seenImages.get(image) === work.action || isDeferred(image)) continue;
    seenImages.set(image, work.action);
    followEvents(image, startJob("request", `image ${addressSite(image.src)}`), ["load", "error"]);
  }
}

/** @param {HTMLImageElement} image */
function isDeferred(image) {
  if (image.loading !== "lazy") return false;
  const [box] = image.getClientRects();
  return !box || box.bottom < 0 || box.right < 0 || box.top > innerHeight || box.left > innerWidth;
}

/** Lets queued tasks, frames and short animations run until nothing more follows from them. */
async function runQueuedTasks() {
  let [framed, quietSince] = [false, native.now()];
  for (let turn = 0, quiet = 0; turn < 50 && quiet < 2; turn++) {
    const before = work.activity;
    await nextTurn();
    quiet = work.activity === before ? quiet + 1 : 0;
    if (!quiet) quietSince = native.now();
    if (quiet < 2) continue;
    finishAnimations();
    if (work.frameIsDue || (work.watchesFrames && !framed)) {
      [work.frameIsDue, framed, quiet] = [false, true, 0];
      turn += 10;
      await nextFrame();
    }
  }
  countOwnTime("waiting", quietSince);
}

/**
 * Sums up what is shown, so that a wait can be credited with what it has added.
 * @param {Widget[]} widgets
 */
function summaryOf(widgets) {
  const shown = widgets.filter((widget) => !widget.covered && !widget.disabled && !widget.volatile);
  const said = (/** @type {Widget} */ widget) => `${widget.role} ${widget.name?.replace(/\w*\d\w*/g, "")}`;
  const controls = shown.filter((widget) => isControl(widget) || widget.role === "heading").map(said);
  return { failures, count: controls.length, controls: new Set(controls), all: new Set(shown.map(said)) };
}

/** @type {(before: Summary, now: Summary) => "controls" | "text" | "nothing"} */
function gain(before, now) {
  const adds = (/** @type {"controls" | "all"} */ key) => [...now[key]].some((each) => !before[key].has(each));
  if (now.failures > before.failures || now.count > before.count || adds("controls")) return "controls";
  return adds("all") ? "text" : "nothing";
}

/**
 * @typedef {ReturnType<typeof summaryOf>} Summary
 * @typedef {object} WaitState
 * @property {number} start
 * @property {number} since when the last slow reply came: a timer that follows it gets its full time too
 * @property {number} animated how much has been skipped between frames. A loop that counts its rounds gains
 *   nothing by that, so it is not charged to the limits.
 * @property {PendingJob[]} awaited
 * @property {PendingJob[]} ended the slow timers that have fired since the last snapshot
 * @property {Summary | null} before what was shown in that snapshot
 * @property {boolean} isStale whether any work has ended since then
 */

/** @type {WaitState | null} The wait that has asked the driver whether it may skip ahead. */
let paused = null;

/**
 * Returns the widgets, once the action's work is done or has been given up on.
 *
 * Only the driver knows whether code or a frame is still loading, which a timer may be meant to outlast. So at the
 * pace "ask" this returns nothing where it would skip ahead, and a call at "skip" goes on from there.
 * @type {(pace: "real" | "ask" | "skip") => Promise<Widget[] | null>}
 */
export async function settle(pace) {
  if (hasNoScripting) return takeSnapshot();
  const call = ++settleCalls;
  const resumed = pace === "skip" ? paused : null;
  /** @type {WaitState} */
  const wait = resumed ?? { start: pageTime(), since: pageTime(), animated: 0, awaited: [], ended: [], before: null, isStale: true };
  paused = null;
  // A frame's or popup's first real document takes over the window of the blank one.
  watchChanges(document);
  for (let maySkip = resumed !== null; ; maySkip = false) {
    await runQueuedTasks();
    // The driver drops a call that a native dialog interrupts, and makes a new one.
    if (call !== settleCalls) return [];
    if (waitSettings.isPatient) followImages();
    const left = updateAwaited(wait);
    const onlyTimers = wait.awaited.every(isSlow);
    if (!wait.awaited.length) {
      const widgets = takeSnapshot();
      if (wait.ended.length) creditEnded(wait, widgets);
      if (isLeftCovered(widgets) && insistOnTimers()) continue;
      work.action++;
      work.pressed = false;
      return widgets;
    }
    if (onlyTimers && (wait.isStale || wait.ended.length)) {
      if ([...wait.awaited, ...(wait.before ? wait.ended : [])].some(isOnTrial)) creditEnded(wait, takeSnapshot());
      else Object.assign(wait, { before: null, ended: [] });
    }
    const animates = !onlyTimers && wait.animated < SKIPPED_ANIMATION_MS && wait.awaited.every((job) => isSlow(job) || isFrame(job));
    const until = (/** @type {PendingJob} */ job) => (isFrame(job) ? FRAME_SKIP_MS : job.due - pageTime());
    const untilNext = Math.ceil(Math.min(left, ...wait.awaited.map(until)));
    if (pace === "real" || !(onlyTimers || animates)) {
      await nextJobEnd(left, wait.ended);
    } else if (untilNext < SHORTEST_SKIP_MS) {
      await nextJobEnd(SHORTEST_SKIP_MS, wait.ended);
    } else if (maySkip) {
      skipAhead(untilNext);
      if (animates) for (const key of /** @type {const} */ (["animated", "start", "since"])) wait[key] += untilNext;
      await nextJobEnd(animates ? SHORTEST_SKIP_MS : 0, wait.ended);
    } else {
      collectEnded(wait.ended);
      paused = wait;
      return null;
    }
  }
}

/**
 * Whether an overlay covers the page with next to nothing on it, as it does while a menu or a dialog fades out.
 * @param {Widget[]} widgets
 */
function isLeftCovered(widgets) {
  const usable = widgets.filter((widget) => isControl(widget) && !widget.covered);
  return usable.length <= 2 && usable.some(({ role }) => role === "backdrop") && !widgets.some(({ modal }) => modal);
}

/** Has the action's short timers waited for, though they have brought nothing before. Returns whether there are any. */
function insistOnTimers() {
  const skipped = [...work.pending].filter((job) => job.skipped && job.action === work.action && job.delay <= SKIPPED_ANIMATION_MS);
  for (const job of skipped) job.skipped = false;
  return skipped.some(isWorthWaiting);
}

/** @param {number} ms */
function skipAhead(ms) {
  advanceClock(ms);
  const timed = [...work.pending].filter((job) => job.catchUp).sort((a, b) => a.due - b.due);
  for (const job of timed) job.catchUp?.(ms);
}

/**
 * Finds the work that is still worth waiting for. Returns how long it is until some of it has had its time.
 * @param {WaitState} wait
 */
function updateAwaited(wait) {
  const now = pageTime();
  const gone = wait.awaited.filter((job) => !work.pending.has(job));
  wait.isStale ||= gone.length > 0;
  if (gone.some((job) => !job.rounds)) wait.since = now;
  const left = (/** @type {PendingJob} */ job) =>
    Math.min((job.rounds ? wait.start : wait.since) + LIMIT_MS[job.kind], wait.start + LONGEST_STEP_MS) + 50 - now;
  for (const job of work.pending) if (isWorthWaiting(job) && left(job) <= 0) giveUpOn(job);
  wait.awaited = [...work.pending].filter(isWorthWaiting);
  return Math.min(...wait.awaited.map(left));
}

/** @type {(wait: WaitState, widgets: Widget[]) => void} */
function creditEnded(wait, widgets) {
  const shown = summaryOf(widgets);
  for (const job of wait.ended.splice(0)) if (wait.before) updateCredit(job, gain(wait.before, shown));
  Object.assign(wait, { before: shown, isStale: false });
}

/**
 * Waits for work that `settle` left to itself, loops aside. Returns whether there was any.
 * @param {number} limit
 */
export async function awaitLeftovers(limit) {
  const end = native.now() + limit;
  const left = () => [...work.pending].some((job) => job.rounds < LOOP_ROUNDS && job.delay <= limit && !isEndless(job) && !isSilentSocket(job.site));
  const any = left() && !hasNoScripting;
  while (any && left() && native.now() < end) await nextJobEnd(end - native.now(), []);
  return any;
}

/** Waits while a button is held: for a second, and then for as long as work that the press has started goes on. */
export async function awaitHold() {
  const began = native.now();
  const isBusy = () => [...work.pending].some((job) => job.byPress && job.action === work.action);
  const heldLongEnough = () => native.now() - began > (isBusy() ? LONGEST_HOLD_MS : SHORTEST_HOLD_MS);
  while (!heldLongEnough() && !hasNoScripting) await nextJobEnd(50, []);
}

/**
 * Waits until the document changes. Returns whether it did, or nothing if it never can.
 * @type {(limit: number) => Promise<boolean | null>}
 */
export function awaitChange(limit) {
  if (hasNoScripting) return native.Promise.resolve(null);
  return new native.Promise((resolve) => {
    const finish = (/** @type {boolean} */ changed) => {
      observer.disconnect();
      resolve(changed);
    };
    const observer = new MutationObserver(() => finish(true));
    observer.observe(document, { subtree: true, childList: true, attributes: true });
    native.setTimeout(() => finish(false), limit);
  });
}

/**
 * Waits until the page has been told that it is shown, or hidden.
 * @type {(shown: boolean) => Promise<void>}
 */
export function awaitVisibility(shown) {
  return new native.Promise((resolve) => {
    if (unhidden(document).hidden !== shown || hasNoScripting) resolve();
    listen(document, "visibilitychange", () => resolve(), { once: true });
    native.setTimeout(resolve, 1000);
  });
}
