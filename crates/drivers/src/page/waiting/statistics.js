// Learns which work is worth waiting for. The driver carries these statistics from one page load to the next.
//
// A timer that keeps showing nothing new (an autosave, a toast that goes) loses credit and is then left
// to fire in its own time. Work that outlasts its limit (a clock, a long poll) is never waited for again.

import { unhidden } from "../core/dom.js";
import { pageTime } from "./clock.js";
import { LOOP_ROUNDS, work } from "./jobs.js";
/** @import { PendingJob } from "./jobs.js" */

/** @typedef {{ credit: number, skips: number, endless: boolean, unanswered: number }} WaitStats */

/** Timers up to this long are always waited for. */
const BRIEF_MS = 40;
/** How long each kind of work may hold up a step. */
export const LIMIT_MS = { timer: 3200, reply: 2500, request: 5000 };
const NO_CREDIT = -2;
const TRIAL_STRIDE = 5;
/** A socket that has never spoken, and has left this many messages unanswered, only takes reports. */
const SILENT_AFTER = 5;

/** @type {Map<string, WaitStats>} */
export const waitStats = new Map();
/** A test must see the same each time, so it waits for images, and for a timer whatever its credit. */
export const waitSettings = { isPatient: false };
/** @type {Set<string>} The sites whose statistics the driver has not been sent yet. */
export const unreported = new Set();

/** @type {(site: string, change: (stats: WaitStats) => void) => WaitStats} */
function updateStats(site, change) {
  const stats = waitStats.get(site) ?? { credit: 0, skips: 0, endless: false, unanswered: 0 };
  change(stats);
  waitStats.set(site, stats);
  unreported.add(site);
  return stats;
}

/** @param {string} site a socket's */
export function noteMessageSent(site) {
  if (!isSilentSocket(site)) updateStats(site, (stats) => (stats.unanswered += Number(stats.unanswered >= 0)));
}

/** @param {string} site a socket's */
export function noteMessageReceived(site) {
  updateStats(site, (stats) => (stats.unanswered = -1));
}

/** @param {string} site */
export function isSilentSocket(site) {
  return (waitStats.get(site)?.unanswered ?? 0) >= SILENT_AFTER;
}

/** @param {PendingJob} job */
export function isSlow(job) {
  return job.kind === "timer" && job.delay > BRIEF_MS;
}

/**
 * Whether it is a round of a quick loop, as the frames of an animation are.
 * @param {PendingJob} job
 */
export function isFrame(job) {
  return job.kind === "timer" && !isSlow(job) && job.rounds > 0;
}

/** @param {PendingJob} job */
export function isEndless(job) {
  // A loop that starts with the page is the page's own. One that an action starts may be a progress bar.
  return (job.rounds >= LOOP_ROUNDS && !work.touched) || job.ancestry.some((site) => waitStats.get(site)?.endless);
}

/** @param {PendingJob} job */
export function isWorthWaiting(job) {
  if (job.action !== work.action || job.delay > LIMIT_MS.timer || isEndless(job) || isSilentSocket(job.site)) return false;
  // The pointer passes over whatever it presses, and a tooltip is not what the press was for.
  if (job.byHover && work.pressed && isSlow(job)) return false;
  if (isSlow(job) && job.skipped === undefined && !waitSettings.isPatient) {
    const discredited = (waitStats.get(job.site)?.credit ?? 0) <= NO_CREDIT;
    // It gets another chance at the 16th, 256th... time, in case it matters only now and then.
    const skips = discredited ? updateStats(job.site, (stats) => stats.skips++).skips : 0;
    job.skipped = discredited && (skips === 1 || Math.log2(skips) % 4 !== 0);
  }
  return !job.skipped;
}

/**
 * Whether what runs now is the page's own doing, and no action's.
 * @param {PendingJob | null} job
 */
export function isBackground(job) {
  return job !== null && job.rounds >= LOOP_ROUNDS && (job.action !== work.action || isEndless(job));
}

/**
 * Whether the page is read before and after a timer, to see what it brings. One that has earned credit is mostly trusted.
 * @param {PendingJob} job
 */
export function isOnTrial(job) {
  return !waitSettings.isPatient && ((waitStats.get(job.site)?.credit ?? 0) <= 0 || work.action % TRIAL_STRIDE === 0);
}

/**
 * @param {PendingJob} job a slow timer that was waited for
 * @param {"controls" | "text" | "nothing"} brought
 */
export function updateCredit(job, brought) {
  const typed = unhidden(document).activeElement?.matches("input, textarea") ?? false;
  // What follows typing is often a list of suggestions, which only some words bring up.
  const costFactor = pageTime() - job.startedAt >= 1000 ? 2 : 1;
  const loss = { text: typed ? 0 : 0.5 * costFactor, nothing: (typed ? 0.5 : 1) * costFactor };
  // Apps give all their animations one length, each with a timer of its own.
  const ofItsLength = updateStats(`any@${job.delay}`, (stats) => (stats.credit += brought === "controls" ? 3 : -loss[brought]));
  const penaltyFactor = ofItsLength.credit < 2 * NO_CREDIT ? 2 : 1;
  if (brought !== "controls") return void updateStats(job.site, (stats) => (stats.credit -= penaltyFactor * loss[brought]));
  // The timers that led up to it showed little themselves, but without them it would not have come.
  for (const site of job.ancestry) updateStats(site, (stats) => (stats.credit = Math.min(4, Math.max(0, stats.credit) + 2)));
}

/** @param {PendingJob} job work that has outlasted its limit */
export function giveUpOn(job) {
  job.skipped = true;
  if (job.kind !== "timer" || job.rounds > 0) updateStats(job.site, (stats) => (stats.endless = true));
}
