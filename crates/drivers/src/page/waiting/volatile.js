// Notices text that changes with no action: clocks, counters, adverts.

import { safe } from "../core/dom.js";
import { currentJob, work } from "./jobs.js";
import { isBackground } from "./statistics.js";

/** @type {WeakSet<Node>} Elements whose own text is noise. */
export const volatileNodes = new WeakSet();

/** @param {NodeList} nodes */
function elementsIn(nodes) {
  return [...nodes].flatMap((node) => (node instanceof Element ? [node, ...safe(node).querySelectorAll("*")] : []));
}

/** @param {MutationRecord} change */
function markVolatile(change) {
  if (change.type === "characterData") {
    if (change.target.parentNode) volatileNodes.add(change.target.parentNode);
    return;
  }
  const [removed, added] = [elementsIn(change.removedNodes), elementsIn(change.addedNodes)];
  const text = (/** @type {NodeList} */ nodes) => [...nodes].map((node) => safe(node).textContent).join("");
  if (!added.length && text(change.addedNodes) !== text(change.removedNodes)) volatileNodes.add(change.target);
  // The same shape drawn again with other words. A different shape is new content, and no noise.
  if (added.length !== removed.length) return;
  added.forEach((element, index) => {
    const old = removed[index];
    if (volatileNodes.has(old) || (!safe(element).firstElementChild && safe(element).textContent !== safe(old).textContent)) volatileNodes.add(element);
  });
}

const changes = new MutationObserver((records) => {
  const job = currentJob();
  if (isBackground(job)) records.slice(0, 200).forEach(markVolatile);
  else work.activity++;
});

/** @param {Node} root */
export function watchChanges(root) {
  changes.observe(root, { subtree: true, childList: true, characterData: true });
}

watchChanges(document);
