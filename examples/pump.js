// The pump of pump.fill. With ?faulty in its address, it is that of pump-faulty.fill.
const MOST = 120;
const STEP = 10;
const isFaulty = new URLSearchParams(location.search).has("faulty");
let rate = 0;
let running = false;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Record<string, { when: () => boolean, press: () => unknown }>} */
const buttons = {
  up: { when: () => !running, press: () => (isFaulty ? rate < MOST : rate + STEP <= MOST) && (rate += STEP) },
  down: { when: () => !running, press: () => (rate = Math.max(rate - STEP, 0)) },
  nudge: { when: () => !running, press: () => rate < MOST && (rate += 1) },
  start: { when: () => !running && rate > 0, press: () => (running = true) },
  stop: { when: () => running, press: () => (running = false) },
};

for (const [id, { press }] of Object.entries(buttons)) {
  element(id).addEventListener("click", () => {
    press();
    element("rate").textContent = `${rate} ml/h`;
    element("infusing").hidden = !running;
    for (const [other, { when }] of Object.entries(buttons)) element(other).toggleAttribute("disabled", !when());
  });
}
