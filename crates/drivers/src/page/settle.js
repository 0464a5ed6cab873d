// Waits for the work that an action caused, and then looks.

/** Animations up to this long are run to their end at once. Longer ones may be meant to be read. */
const SKIPPED_ANIMATION_MS = 1000;
/** However much work follows an action, the step ends after this long. */
const LONGEST_STEP_MS = 8000;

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
 * @param {number} limit
 * @param {Job[]} ended collects the slow timers that fire meanwhile
 * @returns {Promise<void>}
 */
function nextJobEnd(limit, ended) {
  return new native.Promise((resolve) => {
    const timer = native.setTimeout(resolve, limit);
    work.onEnd = (job, completed) => {
      if (completed && isSlow(job) && job.skipped === false) ended.push(job);
      native.clearTimeout(timer);
      resolve();
    };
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
      followEvents(animation, startJob("timer", `animation ${name}@${end}`, end), ["finish", "cancel"]);
    }
  }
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
 * Returns the widgets, once the action's work is done or has been given up on.
 * @returns {Promise<Widget[]>}
 */
async function settle() {
  if (isFrozen) return look();
  const start = native.now();
  const call = ++settleCalls;
  // A frame's or popup's first real document takes over the window of the blank one.
  watchChanges(document);
  /** @type {Job[]} */
  const ended = [];
  /** @type {ReturnType<typeof offerings> | null} */
  let before = null;
  // A timer that follows a slow reply gets its full time too.
  let since = start;
  for (;;) {
    await quietDown();
    // The driver drops a call that a native dialog interrupts, and makes a new one.
    if (call !== settleCalls) return [];
    const now = native.now();
    const left = (/** @type {Job} */ job) =>
      Math.min((job.rounds ? start : since) + LIMIT_MS[job.kind], start + LONGEST_STEP_MS) + 50 - now;
    for (const job of work.pending) if (isWorthWaiting(job) && left(job) <= 0) giveUpOn(job);
    const awaited = [...work.pending].filter(isWorthWaiting);
    if (awaited.every(isSlow)) {
      const widgets = look();
      if (awaited.length || ended.length) {
        const shown = offerings(widgets);
        for (const job of ended.splice(0)) if (before) credit(job, gain(before, shown));
        before = shown;
      }
      if (!awaited.length) {
        work.action++;
        work.pressed = false;
        return widgets;
      }
    }
    await nextJobEnd(Math.min(...awaited.map(left)), ended);
    if (awaited.some((job) => !work.pending.has(job) && !job.rounds)) since = native.now();
  }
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
