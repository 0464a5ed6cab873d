// Works out what lies on top: which controls are covered, and whether there is a modal dialog, declared
// or made of a veil and a box.

/** The share of the window that a veil covers. */
const VEIL_SHARE = 0.85;
/** The share that dimming pieces, one over each panel, cover together where they stand in for a veil. */
const SHADES_SHARE = 0.5;

/** @param {CSSStyleDeclaration} style */
function floats(style) {
  return style.position === "fixed" || style.position === "absolute";
}

/**
 * The ancestors of `top`, itself first, that do not hold `under`.
 * @param {Element | null} top
 * @param {Element | null} under
 */
function layersOver(top, under) {
  const layers = [];
  for (; top && top !== document.body && !(under && holds(top, under)); top = parentOf(top)) layers.push(top);
  return layers;
}

/** @param {Element} element */
function shareOfWindow(element) {
  return area(overlap(element.getBoundingClientRect(), viewport())) / area(viewport());
}

/** @param {Element} element */
function isVeil(element) {
  return floats(native.style(element)) && shareOfWindow(element) >= VEIL_SHARE;
}

/**
 * Whether the page shows through it, dimmed.
 * @param {Element} element
 */
function dims(element) {
  const { backgroundColor, opacity, backdropFilter } = native.style(element);
  const alpha = Number(/^(?:rgba\(.*,|.*\/) *([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1) * Number(opacity);
  return (alpha > 0 && alpha < 1) || backdropFilter !== "none";
}

/**
 * Tries the pointer on a part that is in sight. Returns what is in its way, if anything.
 * @param {Part} part
 */
function coverOf(part) {
  let cover = null;
  for (const point of pointsOn(part.element, part.view).slice(0, 5)) {
    const hit = elementAt(point);
    part.onTop = reaches(part.element, hit);
    if (part.onTop) return null;
    cover ??= hit;
  }
  return cover;
}

/**
 * Whether scrolling would bring the part out from under a bar that is fixed to the window's edge.
 * @param {Part} part
 * @param {Element[]} layers
 */
function scrollsFree(part, layers) {
  const pinned = (/** @type {Element} */ element) => ["fixed", "sticky"].includes(native.style(element).position);
  const bar = layers.find(pinned)?.getBoundingClientRect();
  const scroller = document.scrollingElement;
  if (!bar || !scroller || bar.height > innerHeight / 3 || layersOver(part.element, null).some(pinned)) return false;
  return bar.top <= 1 ? scroller.scrollTop > bar.height : bar.bottom >= innerHeight - 1 && roomBelow(scroller) > bar.height;
}

/**
 * Marks covered controls. Returns the veil that covers them, if there is one, and one of them.
 * @param {Part[]} parts
 */
function markCovered(parts) {
  /** @type {{ veil?: Element, under: Element | null }} */
  const found = { under: null };
  /** @type {Set<Element>} */
  const judged = new Set();
  /** @type {Map<Element, Element>} Each shade, and a control under it. */
  const shades = new Map();
  for (const part of parts) {
    const { widget, element } = part;
    if (widget.covered || !(isControl(widget) || widget.role === "frame" || widget.role === "dialog")) continue;
    const cover = coverOf(part);
    if (!cover) continue;
    const layers = layersOver(cover, element);
    widget.covered = !scrollsFree(part, layers) || undefined;
    const veil = found.veil || judged.has(cover) ? undefined : layers.findLast(isVeil);
    if (!judged.has(cover) && !cover.firstElementChild && floats(native.style(cover)) && dims(cover)) shades.set(cover, element);
    judged.add(cover);
    if (veil) Object.assign(found, { veil, under: element });
  }
  const bySize = [...shades.keys()].sort((a, b) => shareOfWindow(b) - shareOfWindow(a));
  if (!found.veil && bySize.reduce((sum, shade) => sum + shareOfWindow(shade), 0) >= SHADES_SHARE) {
    return { veil: bySize[0], under: shades.get(bySize[0]) ?? null };
  }
  found.veil ??= layersOver(elementAt({ x: 2, y: innerHeight / 2 }), null).find((each) => isVeil(each) && dims(each));
  return found;
}

/**
 * Takes the parts that lie in any of `layers` out of the tree.
 * @param {Part} parent
 * @param {Element[]} layers
 * @returns {Part[]}
 */
function lift(parent, layers) {
  /** @type {Part[]} */
  const lifted = [];
  parent.parts = parent.parts.filter((part) => {
    const inside = layers.some((layer) => holds(layer, part.element));
    lifted.push(...(inside ? [part] : lift(part, layers)));
    return !inside;
  });
  return lifted;
}

/**
 * @param {Part[]} parts
 * @param {Part[]} top
 */
function coverAllBut(parts, top) {
  const free = new Set(everyPart(top));
  for (const part of parts) if (!free.has(part)) part.widget.covered = true;
}

/**
 * Gathers what lies on a veil. That is a dialog if it says so or dims the page, and else a menu or a page.
 * @param {Part} root
 * @param {Part[]} parts
 * @param {Element} veil
 * @param {Element | null} under
 */
function gatherOnVeil(root, parts, veil, under) {
  const layerOf = (/** @type {Part} */ { element }) => layersOver(element, under).findLast((each) => floats(native.style(each))) ?? element;
  const lifted = lift(root, [...new Set([veil, ...parts.filter((part) => part.onTop).map(layerOf)])]);
  // A veil that closes on a click has been taken for a control around the dialog.
  const top = lifted.flatMap((part) => (part.element === veil && part.widget.role === "element" && part.parts.length ? part.parts : [part]))
    .filter((part) => part.element !== veil || part.widget.role !== "element" || part.widget.name);
  coverAllBut(everyPart(root.parts), []);
  const shown = everyPart(top);
  const backdrop = { element: veil, widget: { role: "backdrop", can: CAN.click, might: 0 }, parts: [], view: root.view };
  const declared = shown.findLast((part) => part.widget.role === "dialog" && !part.widget.covered);
  const dimmed = dims(veil) || [...veil.children].some((each) => isVeil(each) && dims(each));
  if (!declared && !(dimmed && shown.some((part) => isControl(part.widget)))) {
    root.parts.push(...top, backdrop);
    return undefined;
  }
  const own = declared ? new Set(everyPart([declared])) : null;
  const beside = top.filter((part) => !own?.has(part) && !everyPart([part]).some((inner) => inner === declared));
  const title = () => headline(top, (part) => !coverOf(part)) || headline(top);
  const dialog = declared ?? { ...backdrop, widget: { role: "dialog", name: title(), can: 0, might: 0 }, parts: [] };
  const ofLowerDialog = (/** @type {Part} */ part) => everyPart([part]).some((inner) => inner.widget.role === "dialog");
  dialog.parts = [...dialog.parts, ...beside.filter((part) => !ofLowerDialog(part)), backdrop];
  root.parts.push(dialog);
  return dialog;
}

/**
 * Marks what is covered, and returns the modal dialog if there is one.
 * @param {Part} root
 */
function arrangeLayers(root) {
  const parts = everyPart(root.parts);
  const { veil, under } = markCovered(parts);
  const dialogs = parts.filter(({ widget }) => widget.role === "dialog" && !widget.covered);
  let modal = dialogs.findLast(({ element }) => fitsSelector(element, ":modal"));
  if (!modal && veil) modal = gatherOnVeil(root, parts, veil, under);
  else modal ??= dialogs.findLast(({ element }) => element.getAttribute("aria-modal") === "true");
  if (modal) {
    modal.widget.modal = true;
    coverAllBut(everyPart(root.parts), [modal]);
  }
  return modal;
}
