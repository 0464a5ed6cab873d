// Walks the document as it is drawn, and keeps what a person would notice: controls, text, and the
// groups that give them meaning. Wrappers vanish, so restyling a page does not change its tree.

const UNSEEN = new Set(["script", "style", "template", "noscript", "head", "defs", "datalist", "br", "title", "desc"]);
/** What a listener on a container may be handling for the things inside it. */
const DELEGATED = CAN.click | CAN.doubleClick | CAN.rightClick;
/** Past this many parts, or this many children of one element, only what is in sight is kept. */
const MOST_PARTS = 3000;
const MOST_CHILDREN = 300;
/** And this many at the end of a long list, where the newest rows and the fixed entries stand. */
const LAST_CHILDREN = 20;

/**
 * What an element takes over from its ancestors.
 * @typedef {object} Surroundings
 * @property {Clip} clip
 * @property {Clip} anchor the clip for absolutely placed descendants
 * @property {string} cursor
 * @property {number} delegated
 * @property {boolean} inert
 * @property {boolean} disabled
 * @property {boolean} inLabel whether text here is a field's name
 */

const walk = {
  count: 0,
  /** @type {Set<Element>} */
  hoverTargets: new Set(),
  /** @type {Map<Element, Element>} */
  editors: new Map(),
  /** @type {Element[]} */
  declaring: [],
  /** @type {Element | null} */
  windowOverflow: null,
};

/** @type {WeakMap<Element, string>} The driver's id for each frame element. */
const frameIds = new WeakMap();

/** @returns {Part} */
function walkDocument() {
  Object.assign(walk, { count: 0, hoverTargets: new Set(), editors: findEditors(), declaring: [], windowOverflow: windowOverflow() });
  addHoverTargets(document, walk.hoverTargets);
  const element = document.documentElement;
  const clip = windowClip();
  const around = { clip, anchor: clip, cursor: "auto", delegated: 0, inert: false, disabled: false, inLabel: false };
  const heard = [window, document, element, document.body].reduce((all, target) => all | (target ? listensFor(target) : 0), 0);
  const can = clip.reach.bottom > clip.view.bottom + 4 ? CAN.scroll : 0;
  const media_type = document.contentType.includes("html") ? "" : document.contentType;
  const widget = { role: "window", name: tidy(document.title), media_type, can, might: heard & (DELEGATED | CAN.drop) };
  return { element, widget, parts: visitChildren(element, around, true), view: clip.view };
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function drawnChildren(element) {
  const shadow = shadowOf(element);
  if (shadow) {
    addHoverTargets(shadow, walk.hoverTargets);
    return shadow.childNodes;
  }
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return element.childNodes;
}

/**
 * @param {Element} element
 * @param {Surroundings} around
 * @param {boolean} visible
 * @returns {Part[]}
 */
function visitChildren(element, around, visible) {
  /** @type {Sibling[]} */
  const siblings = [];
  /** @type {Widget | null} */
  let text = null;
  const count = element.childElementCount;
  let seen = 0;
  for (const child of drawnChildren(element)) {
    if (child.nodeType === Node.ELEMENT_NODE || child instanceof HTMLFormElement) {
      const inner = /** @type {Element} */ (child);
      const isAmid = ++seen > MOST_CHILDREN && Math.abs(count - seen) >= LAST_CHILDREN;
      const crowded = isAmid || walk.count > MOST_PARTS;
      if (crowded && !area(overlap(inner.getBoundingClientRect(), around.clip.view)) && element !== document.body) continue;
      const parts = visit(inner, around);
      if (parts.length) siblings.push({ element: inner, parts });
    } else if (child.nodeType === Node.TEXT_NODE && visible && !around.inLabel) {
      const words = tidy(child.nodeValue);
      if (!words) continue;
      if (text) {
        text.name = tidy(`${text.name} ${words}`);
      } else if (isWithinReach(element, around.clip)) {
        text = { role: "text", name: words, can: 0, might: around.delegated, volatile: restless.has(element) || undefined };
        const target = element instanceof HTMLSlotElement ? (parentOf(element) ?? element) : element;
        siblings.push({ element: null, parts: [newPart(target, text, [], around)] });
      }
    }
  }
  return groupRows(siblings);
}

/**
 * @param {Element} element
 * @param {Clip} clip
 * @returns {boolean}
 */
function isWithinReach(element, clip) {
  const box = element.getBoundingClientRect();
  if (area(box)) return area(overlap(box, clip.reach)) > 0;
  const parent = parentOf(element);
  return parent !== null && native.style(element).display === "contents" && isWithinReach(parent, clip);
}

/**
 * @param {Element} element
 * @param {Widget} widget
 * @param {Part[]} parts
 * @param {Surroundings} around
 * @returns {Part}
 */
function newPart(element, widget, parts, around) {
  walk.count++;
  if (around.inert) widget.covered = true;
  if (around.disabled) widget.disabled = true;
  return { element, widget, parts, view: around.clip.view };
}

/**
 * @param {Element} element
 * @param {Surroundings} outer
 * @returns {Part[]}
 */
function visit(element, outer) {
  if (UNSEEN.has(tagOf(element))) return [];
  const style = native.style(element);
  if (style.display === "none") return element instanceof HTMLInputElement ? fieldPart(element, outer, false) : [];
  noteMarkup(element);
  const around = surroundingsOf(element, style, outer);
  const visible = style.visibility === "visible";
  if (isField(element)) return [...walk.editors.values()].includes(element) ? [] : fieldPart(element, around, visible);
  if (style.opacity === "0" || style.contentVisibility === "hidden") return [];
  const editorField = walk.editors.get(element);
  if (editorField) return visible && isWithinReach(element, around.clip) ? [editorPart(element, editorField, around)] : [];
  if (tagOf(element) === "kbd" || element.hasAttribute("aria-keyshortcuts")) walk.declaring.push(element);

  const role = roleOf(element);
  const names = element instanceof HTMLLabelElement && element.control !== null && element.control.localName !== "button";
  const own = visible && !names ? abilitiesOf(element, role, style, outer) : { can: 0, might: 0 };
  const inside = { ...around, cursor: style.cursor, inLabel: names || (around.inLabel && !own.can) };
  if (!PRESSED.has(role ?? "")) inside.delegated |= own.can & DELEGATED;
  if (style.overflow !== "visible" && style.display !== "inline" && element !== walk.windowOverflow) {
    inside.clip = innerClip(element, style, around.clip);
    if (visible && scrolls(style.overflowY) && area(inside.clip.reach) && roomBelow(element) > 4) own.can |= CAN.scroll;
  }
  if (style.position !== "static") inside.anchor = inside.clip;
  const parts = visitChildren(element, inside, visible);
  return visible ? partsFor(element, { role: role ?? "element", ...own }, parts, around) : parts;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {Surroundings} outer
 * @returns {Surroundings}
 */
function surroundingsOf(element, style, outer) {
  const { position } = style;
  const fixed = position === "fixed" || (position === "absolute" && fitsSelector(element, ":modal"));
  const clip = fixed ? { view: viewport(), reach: viewport() } : position === "absolute" ? outer.anchor : outer.clip;
  const inert = element.hasAttribute("inert") || (outer.inert && !fitsSelector(element, ":modal"));
  const disabled = outer.disabled || element.getAttribute("aria-disabled") === "true";
  return clip === outer.clip && inert === outer.inert && disabled === outer.disabled ? outer : { ...outer, clip, inert, disabled };
}

/**
 * @param {Element} element
 * @param {string | undefined} role
 * @param {CSSStyleDeclaration} style
 * @param {Surroundings} outer
 */
function abilitiesOf(element, role, style, outer) {
  if (element === document.body) return { can: 0, might: 0 };
  const heard = listensFor(element);
  const cursor = style.cursor === outer.cursor ? "" : style.cursor;
  let can = heard & ~(CAN.drag | CAN.enter);
  if (PRESSED.has(role ?? "") || cursor === "pointer") can |= CAN.click;
  if (role === "slider") can |= CAN.slide;
  if (walk.hoverTargets.has(element)) can |= CAN.hover;
  if (/grab|move|resize/.test(cursor) || element.getAttribute("draggable") === "true") can |= CAN.drag;
  if (heard & CAN.enter && !(can & CAN.click) && /** @type {HTMLElement} */ (element).tabIndex >= 0) can |= CAN.enter;
  return { can, might: (heard & CAN.drag & ~can) | (can ? outer.delegated & ~can : 0) };
}

/**
 * A field, or its label where the page hides a box or file input and draws its own.
 * @param {Element} element
 * @param {Surroundings} around
 * @param {boolean} visible
 * @returns {Part[]}
 */
function fieldPart(element, around, visible) {
  const role = roleOf(element) ?? "textbox";
  let target = element;
  const shows = visible && isWithinReach(element, around.clip) && area(element.getBoundingClientRect()) > 9;
  if (!shows) {
    const labels = ["checkbox", "radio", "file"].includes(role) ? /** @type {HTMLInputElement} */ (element).labels : null;
    const label = [...(labels ?? [])].find((each) => each.checkVisibility({ visibilityProperty: true }) && isWithinReach(each, around.clip));
    if (!label) return [];
    target = label;
  }
  /** @type {Widget} */
  const widget = { role, can: 0, might: 0 };
  readField(widget, element);
  readState(widget, element);
  if (role === "textbox" || role === "combobox") {
    const heard = listensFor(element);
    if (heard & CAN.click || role === "combobox") widget[widget.can ? "might" : "can"] |= CAN.click;
    widget.can |= heard & (CAN.doubleClick | CAN.rightClick);
  }
  widget.hint = hintOf(element, Boolean(widget.name)) || undefined;
  return [{ ...newPart(target, widget, [], around), input: element }];
}
