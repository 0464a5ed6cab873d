// What a driver may call. It is the only trace of this script on the window, and is not enumerable.

/**
 * JSON that a page's `toJSON` on arrays cannot bend, and that holds no half of a surrogate pair.
 * @param {unknown} value
 */
function encode(value) {
  const own = Object.getOwnPropertyDescriptor(Array.prototype, "toJSON");
  Reflect.deleteProperty(Array.prototype, "toJSON");
  const json = native.stringify(value);
  if (own) Object.defineProperty(Array.prototype, "toJSON", own);
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (escape) => (escape === "\\\\" ? escape : "\ufffd"));
}

const calls = {
  /**
   * @param {[string, Lesson][]} known lessons from earlier loads
   * @param {{ withBounds: boolean, withIds: boolean, isPatient: boolean }} settings
   * @param {Parameters<typeof settle>[0]} pace
   */
  async settle(known, { withBounds, withIds, isPatient }, pace) {
    temper.isPatient = isPatient;
    for (const [site, lesson] of known) lessons.set(site, lesson);
    const widgets = await settle(pace);
    if (widgets && withBounds) measureControls();
    if (widgets?.length && withIds) noteIds(lastParts[0]);
    const learned = [...unreported].map((site) => [site, lessons.get(site)]);
    unreported.clear();
    const url = /^about:\w+error/.test(document.documentURI) ? "chrome-error:" : location.href;
    return { url, widgets, learned, markup: freshMarkup.splice(0) };
  },
  /** Each script of the document, as its address or its text. */
  scripts: () => [...document.scripts].map((script) => [script.src, script.src ? "" : script.text]),
  expectFrame: () => (frameIsDue = true),
  awaitVisibility, aim, aimWheel, throughFrame, choose, focusOn, hasFocus, awaitLeftovers, awaitChange,
  selectorOf, frameSelector, countOf, outlineOf, outlineOfFrame, visibleText,
  nothing() {},
  /**
   * Another call, and the bridge's news after it.
   * @type {(name: string, args: unknown[]) => Promise<unknown[]>}
   */
  relay: async (name, args) => [(await native.apply(Reflect.get(calls, name), undefined, args)) ?? null, news()],
  openBridge, chooseFile, insertText, dragAsHtml, clearStorage,
};

// A print dialog would stop the page, and nothing could close it.
intercept(window, "print", () => {});

Object.defineProperty(window, "__statewalk", {
  value: {
    /**
     * @param {keyof typeof calls} name
     * @param {unknown[]} args
     */
    call: (name, args) => withWorkingMethods(async () => encode((await native.apply(calls[name], undefined, args)) ?? null)),
    /**
     * @param {Element} element
     * @param {string} id
     */
    nameFrame: (element, id) => void frameIds.set(element, id),
    /** @param {string} id */
    frameOf: (id) => lastParts.find(({ widget, element }) => widget.frame === id && element.isConnected)?.element,
  },
});
