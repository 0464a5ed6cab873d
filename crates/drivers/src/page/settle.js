// Waits for the work that an action caused, and then looks.

/** Animations up to this long are run to their end at once. Longer ones may be meant to be read. */
const SKIPPED_ANIMATION_MS = 1000;
/** However much work follows an action, the step ends after this long. */
const LONGEST_STEP_MS = 8000;
/** A timer that is due sooner is not worth a skip. */
const SHORTEST_SKIP_MS = 15;
/** How far the clock moves between two frames of an animation that a script draws. */
const FRAME_SKIP_MS = 250;

const turns = new MessageChannel();
/** @type {(() => void)[]} */
const waitingForTurn = [];
turns.port1.onmessage = () => waitingForTurn.shift()?.();

/** Whether something has happened that the page will hear of with the next frame. */
let frameIsDue = false;
let settleCalls = 0;
let failures = 0;
for (const type of ["error", "unhandledrejection"]) overhear(window, type, () => failures++);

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
    if (document.documentElement) observer.observe(document.documentElement);
    work.watchesFrames = watched;
  });
}

/**
 * @param {Job[]} ended collects the slow timers that fire from now on
 * @param {() => void} [then] called when any job ends
 */
function collectEnded(ended, then) {
  work.onEnd = (job, completed) => {
    if (completed && isSlow(job) && job.skipped === false) ended.push(job);
    then?.();
  };
}

/**
 * @param {number} limit
 * @param {Job[]} ended collects the slow timers that fire meanwhile
 * @returns {Promise<void>}
 */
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
const metAnimations = new WeakSet();

function hurryAnimations() {
  for (const animation of document.getAnimations()) {
    const end = Number(animation.effect?.getComputedTiming().endTime);
    if (metAnimations.has(animation) || animation.playState !== "running" || !Number.isFinite(end)) continue;
    metAnimations.add(animation);
    if (end <= SKIPPED_ANIMATION_MS && animation.playbackRate) {
      animation.finish();
      frameIsDue = true;
    } else {
      const name = animation instanceof CSSAnimation ? animation.animationName : "";
      const job = startJob("timer", `animation ${name}@${end}`, end);
      job.catchUp = (skipped) => (animation.currentTime = Number(animation.currentTime) + skipped * animation.playbackRate);
      followEvents(animation, job, ["finish", "cancel"]);
    }
  }
}

/** @type {WeakMap<HTMLImageElement, number>} The last action in which each was followed. */
const metImages = new WeakMap();

/** An image's size, and with it whether the link around it shows, is known only once it has come or failed. */
function followImages() {
  for (const image of document.images) {
    if (image.complete || metImages.get(image) === work.action || isDeferred(image)) continue;
    metImages.set(image, work.action);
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
async function quietDown() {
  let framed = false;
  for (let turn = 0, quiet = 0; turn < 50 && quiet < 2; turn++) {
    const before = work.activity;
    await nextTurn();
    quiet = work.activity === before ? quiet + 1 : 0;
    if (quiet < 2) continue;
    hurryAnimations();
    if (frameIsDue || (work.watchesFrames && !framed)) {
      [frameIsDue, framed, quiet] = [false, true, 0];
      turn += 10;
      await nextFrame();
    }
  }
}

/**
 * What a wait can be said to have brought.
 * @param {Widget[]} widgets
 */
function offerings(widgets) {
  const shown = widgets.filter((widget) => !widget.covered && !widget.disabled && !widget.volatile);
  const said = (/** @type {Widget} */ widget) => `${widget.role} ${widget.name?.replace(/\w*\d\w*/g, "")}`;
  const controls = shown.filter((widget) => isControl(widget) || widget.role === "heading").map(said);
  return { failures, count: controls.length, controls: new Set(controls), all: new Set(shown.map(said)) };
}

/**
 * @param {ReturnType<typeof offerings>} before
 * @param {ReturnType<typeof offerings>} now
 */
function gain(before, now) {
  const adds = (/** @type {"controls" | "all"} */ key) => [...now[key]].some((each) => !before[key].has(each));
  if (now.failures > before.failures || now.count > before.count || adds("controls")) return "controls";
  return adds("all") ? "text" : "nothing";
}

/**
 * @typedef {object} Wait
 * @property {number} start
 * @property {number} since when the last slow reply came: a timer that follows it gets its full time too
 * @property {number} animated how much has been skipped between frames. A loop that counts its rounds gains
 *   nothing by that, so it is not charged to the limits.
 * @property {Job[]} awaited
 * @property {Job[]} ended the slow timers that have fired since the last look
 * @property {ReturnType<typeof offerings> | null} before what was shown at that look
 * @property {boolean} isStale whether any work has ended since then
 */

/** @type {Wait | null} The wait that has asked the driver for leave to skip ahead. */
let paused = null;

/**
 * Returns the widgets, once the action's work is done or has been given up on.
 *
 * Only the driver knows whether code or a frame is still loading, which a timer may be meant to outlast. So at the
 * pace "ask" this returns nothing where it would skip ahead, and a call at "skip" goes on from there.
 * @param {"real" | "ask" | "skip"} pace
 * @returns {Promise<Widget[] | null>}
 */
async function settle(pace) {
  if (isFrozen) return look();
  const call = ++settleCalls;
  const resumed = pace === "skip" ? paused : null;
  /** @type {Wait} */
  const wait = resumed ?? { start: pageTime(), since: pageTime(), animated: 0, awaited: [], ended: [], before: null, isStale: true };
  paused = null;
  // A frame's or popup's first real document takes over the window of the blank one.
  watchChanges(document);
  for (let maySkip = resumed !== null; ; maySkip = false) {
    await quietDown();
    // The driver drops a call that a native dialog interrupts, and makes a new one.
    if (call !== settleCalls) return [];
    if (temper.isPatient) followImages();
    const left = updateAwaited(wait);
    const onlyTimers = wait.awaited.every(isSlow);
    if (!wait.awaited.length) {
      const widgets = look();
      if (wait.ended.length) creditEnded(wait, widgets);
      work.action++;
      work.pressed = false;
      return widgets;
    }
    if (onlyTimers && (wait.isStale || wait.ended.length)) creditEnded(wait, look());
    const animates = !onlyTimers && wait.animated < SKIPPED_ANIMATION_MS && wait.awaited.every((job) => isSlow(job) || isFrame(job));
    const until = (/** @type {Job} */ job) => (isFrame(job) ? FRAME_SKIP_MS : job.due - pageTime());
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
 * Finds the work that is still worth waiting for. Returns how long it is until some of it has had its time.
 * @param {Wait} wait
 */
function updateAwaited(wait) {
  const now = pageTime();
  const gone = wait.awaited.filter((job) => !work.pending.has(job));
  wait.isStale ||= gone.length > 0;
  if (gone.some((job) => !job.rounds)) wait.since = now;
  const left = (/** @type {Job} */ job) =>
    Math.min((job.rounds ? wait.start : wait.since) + LIMIT_MS[job.kind], wait.start + LONGEST_STEP_MS) + 50 - now;
  for (const job of work.pending) if (isWorthWaiting(job) && left(job) <= 0) giveUpOn(job);
  wait.awaited = [...work.pending].filter(isWorthWaiting);
  return Math.min(...wait.awaited.map(left));
}

/**
 * @param {Wait} wait
 * @param {Widget[]} widgets
 */
function creditEnded(wait, widgets) {
  const shown = offerings(widgets);
  for (const job of wait.ended.splice(0)) if (wait.before) credit(job, gain(wait.before, shown));
  Object.assign(wait, { before: shown, isStale: false });
}

/**
 * Waits for work that `settle` left to itself, loops aside. Returns whether there was any.
 * @param {number} limit
 */
async function awaitLeftovers(limit) {
  const end = native.now() + limit;
  const left = () => [...work.pending].some((job) => job.rounds < LOOP_ROUNDS && job.delay <= limit && !isEndless(job) && !isMute(job.site));
  const any = left() && !isFrozen;
  while (any && left() && native.now() < end) await nextJobEnd(end - native.now(), []);
  return any;
}

/**
 * Waits until the document changes. Returns whether it did, or nothing if it never can.
 * @param {number} limit
 * @returns {Promise<boolean | null>}
 */
function awaitChange(limit) {
  if (isFrozen) return native.Promise.resolve(null);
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
 * @param {boolean} shown
 * @returns {Promise<void>}
 */
function awaitVisibility(shown) {
  return new native.Promise((resolve) => {
    if (document.hidden !== shown || isFrozen) resolve();
    overhear(document, "visibilitychange", () => resolve(), { once: true });
    native.setTimeout(resolve, 1000);
  });
}
