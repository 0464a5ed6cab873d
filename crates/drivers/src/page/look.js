// Takes a snapshot of this frame, and remembers its parts for the gesture that follows.

/** @type {Part[]} The parts of the last snapshot, in its order. */
let lastParts = [];
/** @type {Element | null} */
let hovered = null;
overhear(window, "mouseover", (event) => (hovered = /** @type {Element} */ (event.composedPath()[0])), { capture: true });

/**
 * Names fields that have no label after the text before them, as a person would.
 * @param {Part} parent
 */
function nameByNeighbours(parent) {
  parent.parts.forEach((part, index) => {
    const { widget } = part;
    const ticked = widget.role === "checkbox" || widget.role === "radio";
    // In a row, the text beside a box is the row's data.
    if (widget.field && !widget.name && !(ticked && parent.widget.role === "row")) {
      const neighbour = parent.parts[index + (ticked ? 1 : -1)]?.widget;
      if (neighbour?.role === "text" && !neighbour.volatile) widget.name = neighbour.name;
    }
    nameByNeighbours(part);
  });
}

/**
 * @param {Part} part
 * @param {number} depth
 */
function setDepths(part, depth) {
  part.widget.depth = depth;
  for (const inner of part.parts) setDepths(inner, depth + 1);
}

/** @returns {Widget[]} */
function look() {
  if (!document.documentElement) return [];
  const root = walkDocument();
  const modal = arrangeLayers(root);
  nameByNeighbours(root);
  root.widget.keys = shortcutsOf(modal ?? root, walk.declaring);
  setDepths(root, 0);
  lastParts = everyPart([root]);
  lastParts.forEach(noteClues);
  return lastParts.map((part) => part.widget);
}

/** Gives the controls of the last snapshot their place on the page. */
function measureControls() {
  for (const { element, widget } of lastParts.filter((part) => isControl(part.widget))) {
    const { left, top, width, height } = element.getBoundingClientRect();
    widget.bounds = [left + scrollX, top + scrollY, width, height].map((length) => length | 0);
  }
}

/**
 * Gives each part the ids of its element and of the wrappers that have vanished around it.
 * @param {Part} parent
 */
function noteIds(parent) {
  for (const part of parent.parts) {
    const ids = [part.input?.getAttribute("id")];
    for (let each = /** @type {Element | null} */ (part.element); each && each !== parent.element; each = parentOf(each)) {
      ids.push(each.getAttribute("id"), ...TEST_IDS.map((name) => each?.getAttribute(name)));
    }
    part.widget.ids = [...new Set(ids)].flatMap((id) => (id ? [id] : []));
    noteIds(part);
  }
}
