// Pan and zoom. A stage scrolls as any box does, so keys, touch and the focus move it with no code of ours.

const SCALES = { least: 0.03, most: 2.5, step: 1.3 };
/** A press that moves further than this many pixels is a drag. */
const DRAG_DISTANCE = 5;

class Stage {
  scale = 1;

  /** @param {HTMLElement} page which holds a stage and its zoom buttons, and is shown */
  constructor(page) {
    this.box = one(".stage", page);
    this.world = one(".world", page);
    /** @type {Record<string, () => void>} */
    const actions = { in: () => this.zoom(SCALES.step), out: () => this.zoom(1 / SCALES.step), fit: () => this.fit(0) };
    for (const button of all("[data-zoom]", page)) button.addEventListener("click", actions[button.dataset.zoom ?? ""]);
    this.box.addEventListener("keydown", (event) => {
      const action = { "+": "in", "=": "in", "-": "out", 0: "fit" }[event.key];
      if (action && !event.ctrlKey && !event.metaKey) actions[action]();
    });
    this.box.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.box.addEventListener("pointerdown", (event) => this.onPress(event));
  }

  /**
   * A pinch on a touchpad comes as the wheel with Control.
   * @param {WheelEvent} event
   */
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event.clientX, event.clientY);
  }

  /** @param {PointerEvent} press */
  onPress(press) {
    if (press.pointerType !== "mouse" || press.button !== 0 || press.target === this.box && press.offsetX > this.box.clientWidth) return;
    const { scrollLeft, scrollTop } = this.box;
    const ended = new AbortController();
    const move = (/** @type {PointerEvent} */ { clientX, clientY, pointerId }) => {
      const [across, down] = [clientX - press.clientX, clientY - press.clientY];
      // Once captured, the pointer's release is no click on the card where it began.
      if (Math.hypot(across, down) > DRAG_DISTANCE) this.box.setPointerCapture(pointerId);
      if (this.box.hasPointerCapture(pointerId)) this.box.scrollTo(scrollLeft - across, scrollTop - down);
    };
    addEventListener("pointermove", move, { signal: ended.signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => ended.abort(), { signal: ended.signal });
  }

  /** @param {number} scale */
  setScale(scale) {
    this.scale = Math.max(SCALES.least, Math.min(SCALES.most, scale));
    this.world.style.scale = String(this.scale);
    const { style } = one(".sizer", this.box);
    style.width = `${Math.floor(this.world.offsetWidth * this.scale)}px`;
    style.height = `${Math.floor(this.world.offsetHeight * this.scale)}px`;
  }

  /**
   * Around a point of the window, or else the stage's middle.
   * @param {number} factor
   * @param {number} [x]
   * @param {number} [y]
   */
  zoom(factor, x, y) {
    const [frame, before] = [this.box.getBoundingClientRect(), this.world.getBoundingClientRect()];
    x ??= frame.left + frame.width / 2;
    y ??= frame.top + frame.height / 2;
    this.setScale(this.scale * factor);
    const after = this.world.getBoundingClientRect();
    this.box.scrollBy(
      after.left + ((x - before.left) / before.width) * after.width - x,
      after.top + ((y - before.top) / before.height) * after.height - y,
    );
  }

  /** @param {number} least Below this scale nothing can be read, and it fits the width at most. */
  fit(least) {
    const across = (this.box.offsetWidth - 20) / this.world.offsetWidth;
    const whole = Math.min(1, across, (this.box.offsetHeight - 4) / this.world.offsetHeight);
    this.setScale(whole >= least ? whole : Math.max(least, Math.min(0.85, across)));
  }

  /**
   * Brings parts of the world into sight, unless they are.
   * @param {HTMLElement[]} parts
   */
  reveal(parts) {
    const span = (/** @type {"offsetLeft" | "offsetTop"} */ start, /** @type {"offsetWidth" | "offsetHeight"} */ size) => [
      Math.min(...parts.map((part) => part[start])) - 24,
      Math.max(...parts.map((part) => part[start] + part[size])) + 24,
    ];
    const [[left, right], [top, bottom]] = [span("offsetLeft", "offsetWidth"), span("offsetTop", "offsetHeight")];
    const { clientWidth, clientHeight } = this.box;
    this.setScale(Math.min(Math.max(this.scale, 0.5), clientWidth / (right - left), clientHeight / (bottom - top)));
    const place = (/** @type {number[]} */ [start, end], /** @type {number} */ now, /** @type {number} */ room) =>
      start * this.scale >= now && end * this.scale <= now + room ? now : ((start + end) * this.scale - room) / 2;
    this.box.scrollTo(place([left, right], this.box.scrollLeft, clientWidth), place([top, bottom], this.box.scrollTop, clientHeight));
  }
}
