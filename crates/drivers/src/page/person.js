// Reports what a person does, while the driver has given the window a function for that.
//
// A person is often quicker than the driver's next look, so each gesture comes with a snapshot of its own, taken
// before the page has answered it.

/** @typedef {{ url: string, widgets: Widget[], parts: Part[] }} Sight */

/** @type {{ sight: Sight, field: Element } | null} Keys in a field are one gesture, which the next one ends. */
let typing = null;
/** So does a pause of this length. */
const PAUSE_MS = 4000;
let typingPause = 0;
/** @type {{ sight: Sight, element: Element, x: number, y: number, isTold: boolean } | null} */
let pressed = null;
/** @type {{ sight: Sight, element: Element } | null} A hover counts once something that it revealed is pressed. */
let rested = null;
/** @type {Sight | null} From before a key that may press or change a control. */
let keyed = null;
/** Whether the key that is down has been told, so that the click or the input which it causes is not. */
let keyIsTold = false;
/** How far the pointer goes in a drag, at least. */
const DRAG_PIXELS = 12;
/** What these do is the browser's doing, and the driver sees it there. */
const BROWSERS_KEYS = /^(F5|F11|F12|Alt\+Arrow.*|(Control|Meta)\+(Shift\+)?[RWLTQ])$/;
const EDITING_KEYS = /^(a|c|v|x|z|y|Backspace|Delete|Home|End|Arrow.*)$/i;

/** @returns {Sight} */
function sightNow() {
  const driversParts = lastParts;
  const widgets = look();
  const parts = lastParts;
  lastParts = driversParts;
  return { url: location.href, widgets, parts };
}

/**
 * The innermost widget around an element that takes a gesture, or may.
 * @param {Sight} sight
 * @param {Element | null} element
 * @param {number} ability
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

/**
 * @param {Sight} sight
 * @param {{ gesture: string, target?: number, [more: string]: unknown }} action
 */
function tellOf({ url, widgets }, action) {
  Reflect.get(window, "__statewalkReport")?.(encode({ url, widgets, action }));
}

/**
 * Returns whether some widget takes the gesture.
 * @param {Sight} sight
 * @param {Element} element
 * @param {number} ability
 * @param {{ gesture: string, [more: string]: unknown }} action
 */
function tellOn(sight, element, ability, action) {
  const target = widgetAround(sight, element, ability);
  if (target !== undefined) tellOf(sight, { ...action, target });
  return target !== undefined;
}

function endTyping() {
  if (!typing) return;
  const { sight, field } = typing;
  typing = null;
  const text = "value" in field ? String(field.value) : /** @type {HTMLElement} */ (field).innerText;
  tellOn(sight, field, CAN.type, { gesture: "type", text });
}

/**
 * @param {string} type
 * @param {(event: any, element: Element) => void} listener
 */
function onGesture(type, listener) {
  overhear(window, type, (event) => {
    if (event.isTrusted && "__statewalkReport" in window) listener(event, /** @type {Element} */ (event.composedPath()[0]));
  }, { capture: true });
}

/** @param {MouseEvent} event */
function distanceFromPress(event) {
  return pressed ? Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) : 0;
}

/**
 * @param {MouseEvent} event
 * @param {Element} element where it ended
 */
function endDrag(event, element) {
  if (!pressed || pressed.isTold || distanceFromPress(event) < DRAG_PIXELS) return;
  const onto = widgetAround(pressed.sight, element, CAN.drop);
  pressed.isTold = tellOn(pressed.sight, pressed.element, CAN.drag, { gesture: "drag", onto });
}

onGesture("pointerdown", (event, element) => {
  if (typing?.field !== element) endTyping();
  pressed = { sight: sightNow(), element, x: event.clientX, y: event.clientY, isTold: false };
  [keyed, keyIsTold] = [null, false];
  const target = pressed.sight.parts[widgetAround(pressed.sight, element, CAN.click) ?? -1]?.element;
  if (target && rested && !rested.sight.parts.some((part) => part.element === target)) {
    tellOn(rested.sight, rested.element, CAN.hover, { gesture: "hover" });
  }
  rested = null;
});

onGesture("pointerover", (_, element) => {
  const sight = { url: location.href, widgets: lastParts.map((part) => part.widget), parts: lastParts };
  const widget = sight.widgets[widgetAround(sight, element, CAN.hover) ?? -1];
  if (widget && widget.can & CAN.hover) rested = { sight, element };
});

onGesture("pointerup", (event, element) => {
  endDrag(event, element);
  if (!pressed || pressed.isTold || event.button !== 0) return;
  // A menu may open on the press, and no click then comes.
  const widget = pressed.sight.widgets[widgetAround(pressed.sight, pressed.element, CAN.click) ?? -1];
  if (element !== pressed.element && widget && !widget.field && distanceFromPress(event) < DRAG_PIXELS) {
    pressed.isTold = tellOn(pressed.sight, pressed.element, CAN.click, { gesture: "click" });
  }
});

onGesture("drop", endDrag);

onGesture("click", (event, element) => {
  if (keyIsTold || pressed?.isTold) return;
  const sight = pressed?.sight ?? keyed ?? sightNow();
  const widget = sight.widgets[widgetAround(sight, element, CAN.click | CAN.type | CAN.select | CAN.slide | CAN.upload) ?? -1];
  const isEntered = widget?.field && widget.checked === undefined;
  const isSecond = event.detail === 2 && widgetAround(sight, element, CAN.doubleClick) !== undefined;
  // A click on a label comes again on its field.
  const isTold = !isEntered && !isSecond && tellOn(sight, element, CAN.click, { gesture: "click" });
  if (pressed) pressed.isTold = isTold;
});

onGesture("dblclick", (_, element) => tellOn(pressed?.sight ?? sightNow(), element, CAN.doubleClick, { gesture: "double-click" }));
onGesture("contextmenu", (_, element) => tellOn(pressed?.sight ?? sightNow(), element, CAN.rightClick, { gesture: "right-click" }));

onGesture("beforeinput", (_, element) => {
  if (keyIsTold) return;
  if (typing?.field !== element) endTyping();
  typing ??= { sight: keyed ?? sightNow(), field: element };
  native.clearTimeout(typingPause);
  typingPause = native.setTimeout(endTyping, PAUSE_MS);
  // An empty report says only that the person is still there.
  Reflect.get(window, "__statewalkReport")("");
});

onGesture("change", (_, element) => {
  if (typing?.field === element) return endTyping();
  const sight = keyed ?? pressed?.sight ?? sightNow();
  if (element instanceof HTMLSelectElement) {
    const option = element.selectedOptions[0];
    if (option) tellOn(sight, element, CAN.select, { gesture: "select", option: optionName(option) });
  } else if (element instanceof HTMLInputElement && element.type === "range") {
    const [least, most] = [Number(element.min || 0), Number(element.max || 100)];
    const percent = Math.round((100 * (element.valueAsNumber - least)) / (most - least || 1));
    tellOn(sight, element, CAN.slide, { gesture: "slide", percent });
  } else if (element instanceof HTMLInputElement && element.type === "file") {
    tellOn(sight, element, CAN.upload, { gesture: "upload" });
  } else if (element instanceof HTMLInputElement && /date|time|month|week|color/.test(element.type)) {
    tellOn(sight, element, CAN.type, { gesture: "type", text: element.value });
  }
});

onGesture("keydown", (event, element) => {
  [pressed, keyed, keyIsTold] = [null, null, false];
  const held = [event.ctrlKey && "Control", event.altKey && "Alt", event.metaKey && "Meta"].filter(Boolean);
  if (event.isComposing || /^(Control|Alt|AltGraph|Meta|Shift)$/.test(event.key)) return;
  const isMultiline = element instanceof HTMLTextAreaElement || (element instanceof HTMLElement && element.isContentEditable);
  const isField = isMultiline || (element instanceof HTMLInputElement && !/button|submit|reset|image|checkbox|radio/.test(element.type));
  const isChord = held.length > 0 && !event.getModifierState("AltGraph") && !(isField && EDITING_KEYS.test(event.key));
  const sends = event.key === "Enter" && isField && !isMultiline;
  const isCommand = isChord || sends || /^(Escape|F\d+)$/.test(event.key);
  if (isCommand || event.key === "Tab") endTyping();
  if (typing || event.key === "Tab") return;
  keyed = sightNow();
  const name = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const key = [...held, event.shiftKey && "Shift", name].filter(Boolean).join("+");
  const isDeclared = !isField && keyed.widgets[0]?.keys?.find((own) => own.toUpperCase() === key.toUpperCase());
  if (sends) {
    keyIsTold = tellOn(keyed, element, CAN.type, { gesture: "key", key });
  } else if (isDeclared || (isCommand && !BROWSERS_KEYS.test(key))) {
    keyIsTold = true;
    tellOf(keyed, { gesture: "key", key: isDeclared || key });
  }
});

overhear(window, "pagehide", endTyping);
