// Finds where a gesture may work that no listener gives away: holding a button, clicking with a key held, selecting
// words, dropping a file and scrolling up. The signs are the page's own words, and what its handlers read.

import { attributeOf, safe, unhidden } from "../core/dom.js";
import { roomAbove, roomBelow } from "../core/geometry.js";
import { native } from "../core/natives.js";
import { CAN } from "../core/widgets.js";
import { timedPresses } from "../waiting/timers.js";
import { handlersOf } from "./listeners.js";
/** @import { SnapshotPart } from "../core/widgets.js" */

const SAYS_HOLD = /(press|click|tap|touch) (and|&) hold|\bhold (to|for|down|it)\b|long[- ]?(press|click|tap)|gedrückt halten|appui long|mant[eé]n (pulsado|presionado)|长按|長押し|удерживайте/i;
const SAYS_MODIFIER = /(ctrl|control|cmd|command|shift|strg|⌘)\W{0,3}(and )?[ck]li[ck]|hold(ing)? (down )?(the )?\W?(ctrl|control|cmd|command|shift)/i;
const SAYS_SELECT = /\b(select|highlight|mark)(ing)? (\w+ ){0,2}(text|words?|passage|sentence|phrase)\b/i;
const SAYS_FILE = /\b(files?|upload|attach\w*|images?|photos?|pictures?|documents?|csv|pdf|json)\b|datei|fichier|archivo|arquivo|файл|文件|ファイル/i;
const SAYS_DROP = /\bdrop\b/i;
const READS_MODIFIER = /\.(ctrl|meta|shift)Key\b/;
const READS_FILES = /\.files\b|["']Files["']|getAsFile|GetAsEntry/;
const READS_SELECTION = /getSelection|selectionStart/;
/** A scroller with no more room than this, in pixels, is at its end. */
const SLACK = 4;

/** @type {WeakMap<Function, string>} */
const sources = new WeakMap();

/** @type {(handlers: Function[], pattern: RegExp) => boolean} */
function anyReads(handlers, pattern) {
  return handlers.some((handler) => {
    if (!sources.has(handler)) sources.set(handler, native.apply(native.source, handler, []).slice(0, 2000));
    return pattern.test(sources.get(handler) ?? "");
  });
}

/** @type {WeakMap<Element, boolean>} Whether each scroller was at its top when it first had room to scroll. */
const beganAtTop = new WeakMap();

/**
 * Scrolling up is offered only where the page itself has gone down, as a chat does.
 * @param {Element} scroller
 */
export function scrollAbilities(scroller) {
  if (safe(scroller).scrollHeight - safe(scroller).clientHeight <= SLACK) return 0;
  const isAtTop = roomAbove(scroller) <= SLACK;
  if (!beganAtTop.has(scroller)) beganAtTop.set(scroller, isAtTop && attributeOf(scroller, "role") !== "log");
  return (roomBelow(scroller) > SLACK ? CAN.scroll : 0) | (isAtTop || beganAtTop.get(scroller) ? 0 : CAN.scrollUp);
}

/** @param {boolean} pageSaysSo */
function hearsOfSelections(pageSaysSo) {
  // React listens for the selection on behalf of every app, through a bound function.
  const isBound = (/** @type {Function} */ handler) => anyReads([handler], /\[native code\]/);
  const releases = [document, unhidden(document).body].flatMap((target) =>
    target ? [...handlersOf(target, "mouseup", "onMouseUp"), ...handlersOf(target, "pointerup", "onPointerUp")] : []);
  return pageSaysSo || !handlersOf(document, "selectionchange", "").every(isBound) || anyReads(releases, READS_SELECTION);
}

/** @type {(part: SnapshotPart, saysModifier: boolean) => void} */
function addToPressed({ widget, element }, saysModifier) {
  const label = `${widget.name} ${attributeOf(element, "title") ?? ""}`;
  if (SAYS_HOLD.test(label)) widget.can |= CAN.longPress;
  else if (timedPresses.has(element) && widget.role !== "canvas") widget.might |= CAN.longPress;
  if (widget.role === "link" || widget.field) return;
  const isItem = widget.role === "option" || widget.role === "element";
  const isDeclared = isItem && safe(element).closest("[aria-multiselectable=true]");
  if (isDeclared || (isItem && saysModifier) || anyReads(handlersOf(element, "click", "onClick"), READS_MODIFIER)) widget.might |= CAN.multiSelect;
}

/** @param {SnapshotPart[]} parts all those of a frame, its window first */
export function addRareGestures(parts) {
  const [root] = parts;
  const prose = parts.filter(({ widget }) => !widget.covered && !widget.field).map(({ widget }) => widget.name).join("\n");
  const saysModifier = SAYS_MODIFIER.test(prose);
  const hasDraggables = parts.some(({ widget }) => widget.can & CAN.drag);
  for (const part of parts) {
    const { widget, element } = part;
    if (widget.can & CAN.click) addToPressed(part, saysModifier);
    if (widget.can & CAN.click && anyReads(handlersOf(element, "mouseup", "onMouseUp"), READS_SELECTION)) root.widget.might |= CAN.selectText;
    if (!(widget.can & CAN.drop)) continue;
    if (!hasDraggables || SAYS_FILE.test(widget.name ?? "") || anyReads(handlersOf(element, "drop", "onDrop"), READS_FILES)) widget.can |= CAN.dropFile;
  }
  if (hearsOfSelections(SAYS_SELECT.test(prose))) root.widget.might |= CAN.selectText;
  if (root.widget.might & CAN.drop) {
    const handlers = [window, document, unhidden(document).body].flatMap((target) => (target ? handlersOf(target, "drop", "onDrop") : []));
    if (anyReads(handlers, READS_FILES) || (SAYS_DROP.test(prose) && SAYS_FILE.test(prose))) root.widget.might |= CAN.dropFile;
  }
}

/**
 * The kinds of file that a drop zone asks for, as an `accept` attribute would list them.
 * @param {Element} zone
 */
export function acceptedBy(zone) {
  const words = safe(zone).textContent?.slice(0, 2000) ?? "";
  const named = /\b(csv|json|pdf|png|jpe?g|svg|xml|txt|md)\b/i.exec(words)?.[1];
  const guessed = named ? `.${named}` : /image|photo|picture/i.test(words) ? "image/*" : "";
  return safe(zone).querySelector("input[type=file]")?.getAttribute("accept") ?? guessed;
}
