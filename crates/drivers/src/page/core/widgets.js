// The types that the modules share, and helpers for the tree of widgets that a snapshot holds.

/** The bits of `Abilities` in the `ui` crate. */
export const CAN = {
  click: 1, doubleClick: 2, rightClick: 4, hover: 8, type: 16, enter: 32,
  select: 64, slide: 128, drag: 256, drop: 512, scroll: 1024, upload: 2048,
  longPress: 4096, scrollUp: 8192, multiSelect: 16384, selectText: 32768, dropFile: 65536, editingKeys: 131072,
};

/** The abilities of an area, which make no control of it. */
export const OF_AREA = CAN.drop | CAN.dropFile | CAN.scroll | CAN.scrollUp;

/**
 * A `Widget` of the `ui` crate, and for a frame the id that the driver gave it.
 * @typedef {object} Widget
 * @property {string} role
 * @property {number} [depth]
 * @property {string} [name]
 * @property {string} [hint]
 * @property {number} [level]
 * @property {string} [value]
 * @property {string} [link]
 * @property {string} [media_type]
 * @property {string[]} [clues]
 * @property {number} can
 * @property {number} might
 * @property {boolean} [disabled]
 * @property {boolean} [covered]
 * @property {boolean} [checked]
 * @property {boolean} [expanded]
 * @property {boolean} [selected]
 * @property {boolean} [modal]
 * @property {boolean} [submits]
 * @property {boolean} [heads_column]
 * @property {string} [sentence]
 * @property {boolean} [is_code]
 * @property {string} [cut_off]
 * @property {boolean} [volatile]
 * @property {string[]} [keys]
 * @property {{ kind?: string } & Record<string, unknown>} [field]
 * @property {number[]} [bounds]
 * @property {string[]} [ids]
 * @property {string} [frame]
 */

/**
 * A widget with the element that a gesture is aimed at.
 * @typedef {object} SnapshotPart
 * @property {Element} element
 * @property {Widget} widget
 * @property {SnapshotPart[]} parts
 * @property {Box} view the area in which the element is not clipped
 * @property {Element} [scroller] the nearest area around it that scrolls and is in view
 * @property {Element} [input] the field itself, where the pointer goes to its label
 * @property {boolean} [onTop] whether the pointer was seen to reach it
 */

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {{ x: number, y: number }} Point */

/**
 * What clips an element: the area that shows now, and the area that a person can scroll into it.
 * @typedef {{ view: Box, reach: Box, scroller?: Element }} ClipAreas
 */

/**
 * What an element takes over from its ancestors.
 * @typedef {object} InheritedState
 * @property {ClipAreas} clip
 * @property {ClipAreas} anchor the clip for absolutely placed descendants
 * @property {string} cursor
 * @property {number} delegated
 * @property {boolean} inert
 * @property {boolean} disabled
 * @property {boolean} inLabel whether text here is a field's name
 * @property {boolean} inCode
 */

/**
 * Returns the text as one short line, without the private characters of icon fonts.
 * @param {string | null | undefined} text
 */
export function oneLine(text, limit = 100) {
  if (!text) return "";
  const line = text.slice(0, 2000).replace(/[\s\u200b\ue000-\uf8ff]+/g, " ").trim();
  return line.slice(0, limit);
}

/**
 * Parts and all that they hold, parents first.
 * @type {(parts: SnapshotPart[], list?: SnapshotPart[]) => SnapshotPart[]}
 */
export function everyPart(parts, list = []) {
  for (const part of parts) {
    list.push(part);
    everyPart(part.parts, list);
  }
  return list;
}

/** @param {Widget} widget */
export function isControl(widget) {
  return (widget.can & ~OF_AREA) !== 0 || widget.field !== undefined;
}
