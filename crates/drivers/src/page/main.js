// The entry module of the page script. It lists the functions that a driver may call, and puts them on the window as
// `__statewalk`, which is not enumerable and is the script's only global.

import { focusStop, focusTraps } from "./audit/focus.js";
import { keyboardViolations } from "./audit/keyboard.js";
import { withWorkingMethods } from "./core/builtins.js";
import { frameIds, safe, unhidden } from "./core/dom.js";
import { encode, intercept, native } from "./core/natives.js";
import { takeOwnTime } from "./core/own_time.js";
import { chooseFile, clearStorage, dragAsHtml, dropFile, insertText, openBridge, pageStatus, reloadThroughWorker } from "./input/bridge.js";
import { aim, aimWheel, choose, filesAcceptedBy, focusOn, hasFocus, needsKeys, outlineOf, outlineOfFrame, throughFrame } from "./input/targeting.js";
import { countOf, frameSelector, selectorOf } from "./reading/selectors.js";
import { visibleText } from "./reading/text.js";
import { freshMarkup } from "./snapshot/markup.js";
import { latest, measureControls, noteIds } from "./snapshot/snapshot.js";
import { work } from "./waiting/jobs.js";
import { awaitChange, awaitHold, awaitLeftovers, awaitVisibility, settle } from "./waiting/settle.js";
import { unreported, waitSettings, waitStats } from "./waiting/statistics.js";
/** @import { WaitStats } from "./waiting/statistics.js" */
import "./waiting/requests.js";
import "./waiting/timers.js";
import "./input/file_pickers.js";
import "./input/recorder.js";

const calls = {
  /**
   * @param {[string, WaitStats][]} known the statistics of earlier page loads
   * @param {{ withBounds: boolean, withIds: boolean, isPatient: boolean }} settings
   * @param {Parameters<typeof settle>[0]} pace
   */
  async settle(known, { withBounds, withIds, isPatient }, pace) {
    waitSettings.isPatient = isPatient;
    for (const [site, stats] of known) waitStats.set(site, stats);
    const widgets = await settle(pace);
    if (widgets && withBounds) measureControls();
    if (widgets?.length && withIds) noteIds(latest.parts[0]);
    const learned = [...unreported].map((site) => [site, waitStats.get(site)]);
    unreported.clear();
    const url = /^about:\w+error/.test(unhidden(document).documentURI) ? "chrome-error:" : location.href;
    return { url, widgets, learned, markup: freshMarkup.splice(0), own_time: takeOwnTime() };
  },
  /** Each script of the document, as its address or its text. */
  scripts: () => [...unhidden(document).scripts].map((script) => [script.src, script.src ? "" : script.text]),
  expectFrame: () => (work.frameIsDue = true),
  awaitVisibility, aim, aimWheel, throughFrame, choose, focusOn, hasFocus, needsKeys, filesAcceptedBy, awaitHold, awaitLeftovers, awaitChange,
  selectorOf, frameSelector, countOf, outlineOf, outlineOfFrame, visibleText, keyboardViolations,
  focusStop, focusTraps,
  nothing() {},
  /**
   * Makes another call, and returns its result with the page's status after it.
   * @type {(name: string, args: unknown[]) => Promise<unknown[]>}
   */
  relay: async (name, args) => [(await native.apply(Reflect.get(calls, name), undefined, args)) ?? null, pageStatus()],
  openBridge, chooseFile, dropFile, insertText, dragAsHtml, clearStorage, reloadThroughWorker,
};

// A print dialog would stop the page, and nothing could close it.
intercept(window, "print", () => {});

Object.defineProperty(window, "__statewalk", {
  value: {
    /** @type {(name: keyof typeof calls, args: unknown[]) => Promise<string>} */
    call: (name, args) => withWorkingMethods(async () => encode((await native.apply(calls[name], undefined, args)) ?? null)),
    /** @type {(element: Element, id: string) => void} */
    nameFrame: (element, id) => void frameIds.known.set(element, id),
    /** @param {string} id */
    frameOf: (id) => latest.parts.find(({ widget, element }) => widget.frame === id && safe(element).isConnected)?.element,
  },
});
