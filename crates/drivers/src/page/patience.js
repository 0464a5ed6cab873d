// Learns which work is worth waiting for. The driver carries the lessons from one load to the next.
//
// A timer that keeps showing nothing new (an autosave, a toast that goes) loses credit and is then left
// to fire in its own time. Work that outlasts its limit (a clock, a long poll) is never waited for again.

/** @typedef {{ credit: number, skips: number, endless: boolean, unanswered: number }} Lesson */

/** Timers up to this long are always waited for. */
const BRIEF_MS = 40;
/** How long each kind of work may hold up a step. */
const LIMIT_MS = { timer: 3200, reply: 2500, request: 5000 };
const NO_CREDIT = -2;
/** A socket that has never spoken, and has left this many messages unanswered, only takes reports. */
const MUTE_AFTER = 5;

/** @type {Map<string, Lesson>} */
const lessons = new Map();
/** A test must see the same each time, so it waits for images, and for a timer whatever its credit. */
const temper = { isPatient: false };
/** @type {Set<string>} The sites whose lessons the driver has not heard yet. */
const unreported = new Set();

/**
 * @param {string} site
 * @param {(lesson: Lesson) => void} change
 */
function learn(site, change) {
  const lesson = lessons.get(site) ?? { credit: 0, skips: 0, endless: false, unanswered: 0 };
  change(lesson);
  lessons.set(site, lesson);
  unreported.add(site);
  return lesson;
}

/** @param {string} site a socket's */
function sentTo(site) {
  if (!isMute(site)) learn(site, (lesson) => (lesson.unanswered += Number(lesson.unanswered >= 0)));
}

/** @param {string} site a socket's */
function heardFrom(site) {
  learn(site, (lesson) => (lesson.unanswered = -1));
}

/** @param {string} site */
function isMute(site) {
  return (lessons.get(site)?.unanswered ?? 0) >= MUTE_AFTER;
}

/** @param {Job} job */
function isSlow(job) {
  return job.kind === "timer" && job.delay > BRIEF_MS;
}

/**
 * Whether it is a round of a quick loop, as the frames of an animation are.
 * @param {Job} job
 */
function isFrame(job) {
  return job.kind === "timer" && !isSlow(job) && job.rounds > 0;
}

/** @param {Job} job */
function isEndless(job) {
  // A loop that starts with the page is the page's own. One that an action starts may be a progress bar.
  return (job.rounds >= LOOP_ROUNDS && !work.touched) || job.lineage.some((site) => lessons.get(site)?.endless);
}

/** @param {Job} job */
function isWorthWaiting(job) {
  if (job.action !== work.action || job.delay > LIMIT_MS.timer || isEndless(job) || isMute(job.site)) return false;
  // The pointer passes over whatever it presses, and a tooltip is not what the press was for.
  if (job.byHover && work.pressed && isSlow(job)) return false;
  if (isSlow(job) && job.skipped === undefined && !temper.isPatient) {
    const discredited = (lessons.get(job.site)?.credit ?? 0) <= NO_CREDIT;
    // It gets another chance at the 16th, 256th... time, in case it matters only now and then.
    const skips = discredited ? learn(job.site, (lesson) => lesson.skips++).skips : 0;
    job.skipped = discredited && (skips === 1 || Math.log2(skips) % 4 !== 0);
  }
  return !job.skipped;
}

/**
 * Whether what runs now is the page's own doing, and no action's.
 * @param {Job | null} job
 */
function isAmbient(job) {
  return job !== null && job.rounds >= LOOP_ROUNDS && (job.action !== work.action || isEndless(job));
}

/**
 * @param {Job} job a slow timer that was waited for
 * @param {"controls" | "text" | "nothing"} brought
 */
function credit(job, brought) {
  const typed = document.activeElement?.matches("input, textarea") ?? false;
  // What follows typing is often a list of suggestions, which only some words bring up.
  const dearness = pageTime() - job.born >= 1000 ? 2 : 1;
  const loss = { text: typed ? 0 : 0.5 * dearness, nothing: (typed ? 0.5 : 1) * dearness };
  // Apps give all their animations one length, each with a timer of its own.
  const ofItsLength = learn(`any@${job.delay}`, (lesson) => (lesson.credit += brought === "controls" ? 3 : -loss[brought]));
  const suspicion = ofItsLength.credit < 2 * NO_CREDIT ? 2 : 1;
  if (brought !== "controls") return void learn(job.site, (lesson) => (lesson.credit -= suspicion * loss[brought]));
  // The timers that led up to it showed little themselves, but without them it would not have come.
  for (const site of job.lineage) learn(site, (lesson) => (lesson.credit = Math.min(4, Math.max(0, lesson.credit) + 2)));
}

/** @param {Job} job work that has outlasted its limit */
function giveUpOn(job) {
  job.skipped = true;
  if (job.kind !== "timer" || job.rounds > 0) learn(job.site, (lesson) => (lesson.endless = true));
}
