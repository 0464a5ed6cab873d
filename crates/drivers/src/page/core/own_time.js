// Counts the time that this script takes from a step, for the driver's log.

import { native } from "./natives.js";

/** In milliseconds, since the driver was last told. */
const spent = { reading: 0, waiting: 0 };

/**
 * @param {keyof typeof spent} work reading the page, or waiting after the app's last sign of life
 * @param {number} since a reading of the real clock
 */
export function countOwnTime(work, since) {
  spent[work] += native.now() - since;
}

export function takeOwnTime() {
  const taken = { ...spent };
  spent.reading = spent.waiting = 0;
  return taken;
}
