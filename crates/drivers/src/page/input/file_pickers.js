// Stands in for the pickers of the File System Access API, which no driver can answer. The handles are real ones, in
// the origin's private file system, so the app reads and writes as usual and touches none of the user's files.
// It also keeps a dropped file from replacing the page.

import { unhidden } from "../core/dom.js";
import { intercept, listen, native } from "../core/natives.js";
import { endJob, startJob } from "../waiting/jobs.js";

/** @typedef {{ suggestedName?: string, types?: { accept?: Record<string, string | string[]> }[] }} PickerOptions */

/** @type {<T>(make: (folder: FileSystemDirectoryHandle) => Promise<T>) => Promise<T>} */
async function inPickedFolder(make) {
  const job = startJob("request", "file");
  try {
    return await make(await (await navigator.storage.getDirectory()).getDirectoryHandle("Documents", { create: true }));
  } finally {
    endJob(job);
  }
}

/** @param {PickerOptions | undefined} options */
function extensionsOf(options) {
  return (options?.types ?? []).flatMap(({ accept }) => Object.values(accept ?? {}).flat());
}

/** @param {File} file */
function store(file) {
  return inPickedFolder(async (folder) => {
    const handle = await folder.getFileHandle(file.name, { create: true });
    const writer = await handle.createWritable();
    await writer.write(file);
    await writer.close();
    return [handle];
  });
}

// The driver answers the chooser of an ordinary file field.
intercept(window, "showOpenFilePicker", (_original, _self, [options]) => new native.Promise((resolve, reject) => {
  const input = Object.assign(unhidden(document).createElement("input"), { type: "file", accept: extensionsOf(options).join() });
  listen(input, "change", () => input.files?.[0] && resolve(store(input.files[0])));
  listen(input, "cancel", () => reject(new DOMException("The user aborted a request.", "AbortError")));
  input.click();
}));

// The browser would leave the app to show a dropped file that nothing on the page has taken.
for (const type of ["dragover", "drop"]) {
  listen(window, type, (event) => {
    if (/** @type {DragEvent} */ (event).dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

intercept(window, "showSaveFilePicker", (_original, _self, [options]) =>
  inPickedFolder((folder) => folder.getFileHandle(options?.suggestedName || `sample${extensionsOf(options)[0] ?? ".txt"}`, { create: true })));

intercept(window, "showDirectoryPicker", () => inPickedFolder(async (folder) => folder));
