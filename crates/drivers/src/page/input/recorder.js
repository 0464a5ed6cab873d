// Records what a person does, while the driver has put a report function on the window.
//
// A person is often quicker than the driver's next snapshot, so each gesture comes with a snapshot of its own, taken
// before the page has reacted to it.

import { parentOf, safe } from "../core/dom.js";
import { encode, intercept, listen, native } from "../core/natives.js";
import { CAN } from "../core/widgets.js";
import { optionName } from "../snapshot/roles.js";
import { latest, readParts } from "../snapshot/snapshot.js";
/** @import { SnapshotPart, Widget } from "../core/widgets.js" */

/** @typedef {{ url: string, widgets: Widget[], parts: SnapshotPart[] }} RecordedScreen */
/** @typedef {{ gesture: string, [more: string]: unknown }} Action */

/** @type {{ screen: RecordedScreen, field: Element } | null} Keys in a field are one gesture, which the next one ends. */
let typing = null;
/** A pause of this length ends the typing too. */
const PAUSE_MS = 4000;
let typingPause = 0;
/** @type {{ screen: RecordedScreen, element: Element, x: number, y: number, isReported: boolean } | null} */
let pressed = null;
/** @type {{ screen: RecordedScreen, element: Element } | null} A hover counts once something that it revealed is pressed. */
let hovered = null;
/** @type {RecordedScreen | null} From before a key that may press or change a control. */
let beforeKey = null;
/** Whether the key that is down has been reported, so that the click or the input which it causes is not. */
let keyIsReported = false;
/** How far the pointer goes in a drag, at least. */
const DRAG_PIXELS = 12;
/** What these do is the browser's doing, and the driver sees it there. */
const BROWSERS_KEYS = /^(F5|F11|F12|Alt\+Arrow.*|(Control|Meta)\+(Shift\+)?[RWLTQ])$/;
const EDITING_KEYS = /^(a|c|v|x|z|y|Backspace|Delete|Home|End|Arrow.*)$/i;

/** @returns {RecordedScreen} */
function currentScreen(parts = readParts()) {
  return { url: location.href, widgets: parts.map((part) => part.widget), parts };
}

/**
 * The innermost widget around an element that takes a gesture, or may.
 * @type {(screen: RecordedScreen, element: Element | null, ability: number) => number | undefined}
 */
function widgetAround({ parts }, element, ability) {
  /** @type {number | undefined} */
  let guess;
  for (let own = element; own; own = parentOf(own)) {
    const index = parts.findLastIndex((part) => part.element === own || part.input === own);
    const widget = parts[index]?.widget;
    if (widget?.disabled) return undefined;
    if (widget && widget.can & ability) return index;
    if (widget && widget.might & ability) guess ??= index;
  }
  return guess;
}

/** @type {(screen: RecordedScreen, action: Action) => void} */
function report({ url, widgets }, action) {
  Reflect.get(window, "__statewalkReport")?.(encode({ url, widgets, action }));
}

/**
 * Returns whether some widget takes the gesture.
 * @type {(screen: RecordedScreen, element: Element, ability: number, action: Action) => boolean}
 */
function reportOn(screen, element, ability, action) {
  const target = widgetAround(screen, element, ability);
  if (target !== undefined) report(screen, { ...action, target });
  return target !== undefined;
}

function endTyping() {
  if (!typing) return;
  const { screen, field } = typing;
  typing = null;
  reportOn(screen, field, CAN.type, { gesture: "type", text: textOf(field) });
}

/** @param {Element} field */
function textOf(field) {
  return "value" in field ? String(field.value) : safe(/** @type {HTMLElement} */ (field)).innerText;
}

/** @type {(type: string, listener: (event: any, element: Element) => void, target?: EventTarget) => void} */
function onGesture(type, listener, target = window) {
  listen(target, type, (event) => {
    if (event.isTrusted && "__statewalkReport" in window) listener(event, /** @type {Element} */ (event.composedPath()[0]));
  }, { capture: true });
}

/** @type {WeakSet<object>} The shadow roots, and the page's history, that are being watched. */
const watched = new WeakSet();

/**
 * Watches for what no event on the window shows. That begins at a person's gesture, so a page is as it was while exploring.
 * @param {Element} element
 */
function watchAround(element) {
  const root = safe(element).getRootNode();
  // `change` does not leave a shadow root.
  if (root instanceof ShadowRoot && !watched.has(root)) onGesture("change", onChange, root);
  if (!watched.has(history)) {
    for (const name of ["back", "forward", "go"]) intercept(History.prototype, name, announceTraversal);
    for (const name of ["back", "forward", "traverseTo"]) intercept(Reflect.get(window, "Navigation")?.prototype, name, announceTraversal);
  }
  watched.add(root).add(history);
}

/**
 * The browser tells of the page's own step through its history just as it does of the person's.
 * @type {(traverse: Function, self: unknown, args: unknown[]) => unknown}
 */
function announceTraversal(traverse, self, args) {
  Reflect.get(window, "__statewalkReport")?.("traversal");
  return native.apply(traverse, self, args);
}

for (const type of ["pointerdown", "keydown", "input"]) onGesture(type, (_, element) => watchAround(element));

/** @param {MouseEvent} event */
function distanceFromPress(event) {
  return pressed ? Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) : 0;
}

/**
 * @param {MouseEvent} event
 * @param {Element} element where it ended
 */
function endDrag(event, element) {
  if (!pressed || pressed.isReported || distanceFromPress(event) < DRAG_PIXELS) return;
  const onto = widgetAround(pressed.screen, element, CAN.drop);
  pressed.isReported = reportOn(pressed.screen, pressed.element, CAN.drag, { gesture: "drag", onto });
}

onGesture("pointerdown", (event, element) => {
  if (typing?.field !== element) endTyping();
  pressed = { screen: currentScreen(), element, x: event.clientX, y: event.clientY, isReported: false };
  [beforeKey, keyIsReported] = [null, false];
  const target = pressed.screen.parts[widgetAround(pressed.screen, element, CAN.click) ?? -1]?.element;
  if (target && hovered && !hovered.screen.parts.some((part) => part.element === target)) {
    reportOn(hovered.screen, hovered.element, CAN.hover, { gesture: "hover" });
  }
  hovered = null;
});

onGesture("pointerover", (_, element) => {
  const screen = currentScreen(latest.parts);
  const widget = screen.widgets[widgetAround(screen, element, CAN.hover) ?? -1];
  if (widget && widget.can & CAN.hover) hovered = { screen, element };
});

onGesture("pointerup", (event, element) => {
  endDrag(event, element);
  if (!pressed || pressed.isReported || event.button !== 0) return;
  // A menu may open on the press, and no click then comes.
  const widget = pressed.screen.widgets[widgetAround(pressed.screen, pressed.element, CAN.click) ?? -1];
  if (element !== pressed.element && widget && !widget.field && distanceFromPress(event) < DRAG_PIXELS) {
    pressed.isReported = reportOn(pressed.screen, pressed.element, CAN.click, { gesture: "click" });
  }
});

onGesture("drop", endDrag);

onGesture("click", (event, element) => {
  if (keyIsReported || pressed?.isReported) return;
  const screen = pressed?.screen ?? beforeKey ?? currentScreen();
  const widget = screen.widgets[widgetAround(screen, element, CAN.click | CAN.type | CAN.select | CAN.slide | CAN.upload) ?? -1];
  const isEntered = widget?.field && widget.checked === undefined;
  const isSecond = event.detail === 2 && widgetAround(screen, element, CAN.doubleClick) !== undefined;
  // A click on a label comes again on its field.
  const isReported = !isEntered && !isSecond && reportOn(screen, element, CAN.click, { gesture: "click" });
  if (pressed) pressed.isReported = isReported;
});

onGesture("dblclick", (_, element) => reportOn(pressed?.screen ?? currentScreen(), element, CAN.doubleClick, { gesture: "double-click" }));
onGesture("contextmenu", (_, element) => reportOn(pressed?.screen ?? currentScreen(), element, CAN.rightClick, { gesture: "right-click" }));

onGesture("beforeinput", (_, element) => {
  if (keyIsReported) return;
  if (typing?.field !== element) endTyping();
  typing ??= { screen: beforeKey ?? currentScreen(), field: element };
  native.clearTimeout(typingPause);
  typingPause = native.setTimeout(endTyping, PAUSE_MS);
  // An empty report says only that the person is still there.
  Reflect.get(window, "__statewalkReport")("");
});

/** @type {(event: Event, element: Element) => void} */
function onChange(_, element) {
  if (typing?.field === element) return endTyping();
  const screen = beforeKey ?? pressed?.screen ?? currentScreen();
  if (element instanceof HTMLSelectElement) {
    const option = element.selectedOptions[0];
    if (option) reportOn(screen, element, CAN.select, { gesture: "select", option: optionName(option) });
  } else if (element instanceof HTMLInputElement && element.type === "range") {
    const [least, most] = [Number(element.min || 0), Number(element.max || 100)];
    const percent = Math.round((100 * (element.valueAsNumber - least)) / (most - least || 1));
    reportOn(screen, element, CAN.slide, { gesture: "slide", percent });
  } else if (element instanceof HTMLInputElement && element.type === "file") {
    reportOn(screen, element, CAN.upload, { gesture: "upload" });
  } else if (element instanceof HTMLInputElement && /date|time|month|week|color/.test(element.type)) {
    reportOn(screen, element, CAN.type, { gesture: "type", text: element.value });
  }
}

onGesture("change", onChange);

/**
 * In a field of several lines, Enter may add a line or send the text. It has sent it if the page has emptied the field.
 * @param {KeyboardEvent} event
 * @param {Element} field
 */
function awaitSending(event, field) {
  const [begun, text] = [typing, textOf(field)];
  if (!begun || text.trim() === "") return;
  const typed = currentScreen();
  native.setTimeout(() => {
    if (typing !== begun || !event.defaultPrevented || textOf(field).trim() !== "") return;
    typing = null;
    reportOn(begun.screen, field, CAN.type, { gesture: "type", text });
    reportOn(typed, field, CAN.type, { gesture: "key", key: "Enter" });
  }, 0);
}

onGesture("keydown", (event, element) => {
  [pressed, beforeKey, keyIsReported] = [null, null, false];
  const held = [event.ctrlKey && "Control", event.altKey && "Alt", event.metaKey && "Meta"].filter(Boolean);
  if (event.isComposing || /^(Control|Alt|AltGraph|Meta|Shift)$/.test(event.key)) return;
  const isMultiline = element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && safe(element).isContentEditable);
  const isField = isMultiline || (element instanceof HTMLInputElement && !/button|submit|reset|image|checkbox|radio/.test(element.type));
  // On a Mac, Option types characters as AltGr does elsewhere.
  const isOption = isField && held.join() === "Alt" && /Mac/.test(navigator.platform) && /^(.|Dead)$/u.test(event.key);
  const isChord = held.length > 0 && !isOption && !event.getModifierState("AltGraph") && !(isField && EDITING_KEYS.test(event.key));
  const sends = event.key === "Enter" && isField && !isMultiline;
  const isCommand = isChord || sends || /^(Escape|F\d+)$/.test(event.key);
  if (isCommand || event.key === "Tab") endTyping();
  if (event.key === "Enter" && isMultiline && !event.shiftKey) awaitSending(event, element);
  if (typing || event.key === "Tab") return;
  beforeKey = currentScreen();
  const name = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const key = [...held, event.shiftKey && "Shift", name].filter(Boolean).join("+");
  const isDeclared = !isField && beforeKey.widgets[0]?.keys?.find((own) => own.toUpperCase() === key.toUpperCase());
  if (sends) {
    keyIsReported = reportOn(beforeKey, element, CAN.type, { gesture: "key", key });
  } else if (isDeclared || (isCommand && !BROWSERS_KEYS.test(key))) {
    keyIsReported = true;
    report(beforeKey, { gesture: "key", key: isDeclared || key });
  }
});

listen(window, "pagehide", endTyping);
