// A Notepad whose files and clipboard live in the page. The bug is in `delete`.

/** @typedef {{ text: string, selection: { start: number, end: number } }} Version */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const editor = /** @type {HTMLTextAreaElement} */ (byId("text"));
const items = /** @type {HTMLButtonElement[]} */ ([...document.querySelectorAll("[data-command]")]);

const files = new Map([["Shopping.txt", "Tea\nMilk\nBread"], ["Poem.txt", "The tide comes in,\nthe tide goes out."]]);
const state = { file: "", clipboard: "", sought: "", wraps: false, undo: /** @type {Version | null} */ (null) };

/** @returns {Version} */
const version = () => ({ text: editor.value, selection: { start: editor.selectionStart, end: editor.selectionEnd } });
const selected = () => editor.value.slice(editor.selectionStart, editor.selectionEnd);

/** @param {string} text */
function insert(text) {
  state.undo = version();
  editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, "end");
}

/** @param {string} file */
function load(file) {
  Object.assign(state, { file, undo: null });
  editor.value = files.get(file) ?? "";
}

function findNext() {
  const after = editor.value.indexOf(state.sought, editor.selectionEnd);
  const start = after < 0 ? editor.value.indexOf(state.sought) : after;
  if (start >= 0) editor.setSelectionRange(start, start + state.sought.length);
}

/** @param {string} id */
const dialog = (id) => /** @type {HTMLDialogElement} */ (byId(id));

/** @type {Record<string, (() => unknown) | undefined>} A command that is not here opens the modal dialog of its name. */
const commands = {
  new: () => load(""),
  save: () => (state.file ? files.set(state.file, editor.value) : dialog("saveAs").showModal()),
  exit() {
    dialog("viewHelp").close();
    [byId("window").hidden, byId("closed").hidden] = [true, false];
  },
  start() {
    load("");
    [byId("window").hidden, byId("closed").hidden] = [false, true];
  },
  undo() {
    const { text, selection } = /** @type {Version} */ (state.undo);
    state.undo = version();
    editor.value = text;
    editor.setSelectionRange(selection.start, selection.end);
  },
  copy: () => (state.clipboard = selected()),
  cut() {
    state.clipboard = selected();
    insert("");
  },
  paste: () => insert(state.clipboard),
  delete() {
    // It forgets the selection, which Undo then misses.
    state.undo = /** @type {Version} */ ({ text: editor.value });
    editor.setRangeText("");
  },
  findNext,
  selectAll: () => editor.select(),
  timeDate: () => insert(new Date().toLocaleString()),
  wordWrap: () => Object.assign(state, { wraps: !state.wraps, undo: null }),
  statusBar: () => (byId("status").hidden = !byId("status").hidden),
  viewHelp: () => dialog("viewHelp").show(),
};

/** @type {Record<string, ((fields: Record<string, string>) => unknown) | undefined>} What confirming each dialog does. */
const confirmations = {
  open: ({ name }) => load(name),
  saveAs: ({ name }) => files.set((state.file = name), editor.value),
  find({ what }) {
    state.sought = what;
    findNext();
  },
  replace({ what, by }) {
    state.undo = version();
    editor.value = editor.value.split(what).join(by);
  },
  goTo({ line }) {
    const start = editor.value.split("\n").slice(0, Number(line) - 1).reduce((sum, each) => sum + each.length + 1, 0);
    editor.setSelectionRange(start, start);
  },
  font: ({ family, size }) => (editor.style.font = `${{ Small: 18, Large: 32 }[size] ?? 24}px ${family}`),
};

function draw() {
  const [hasText, hasSelection] = [editor.value !== "", selected() !== ""];
  /** @type {Record<string, boolean | undefined>} */
  const enabled = {
    undo: state.undo !== null, cut: hasSelection, copy: hasSelection, delete: hasSelection,
    paste: state.clipboard !== "", find: hasText, findNext: hasText, goTo: !state.wraps,
    selectAll: !hasText || selected() !== editor.value,
  };
  /** @type {Record<string, boolean | undefined>} */
  const checked = { wordWrap: state.wraps, statusBar: !byId("status").hidden };
  for (const item of items) {
    const command = item.dataset.command ?? "";
    item.disabled = enabled[command] === false;
    item.ariaChecked = checked[command]?.toString() ?? null;
  }
  editor.wrap = state.wraps ? "soft" : "off";
  byId("status").textContent = `Ln ${editor.value.slice(0, editor.selectionStart).split("\n").length}`;
  document.title = `${state.file || "Untitled"} – Notepad`;
}

/** @param {Element | null} opener the item of the bar whose menu is to be open */
function showMenu(opener) {
  for (const each of document.querySelectorAll("[aria-haspopup]")) {
    each.ariaExpanded = String(each === opener);
    each.nextElementSibling?.toggleAttribute("hidden", each !== opener);
  }
}

document.addEventListener("click", (event) => {
  const button = /** @type {Element} */ (event.target).closest("button");
  showMenu(button?.ariaExpanded === "false" ? button : null);
  const command = button?.dataset.command;
  if (command) (commands[command] ?? (() => dialog(command).showModal()))();
  if (button?.hasAttribute("data-close")) button.closest("dialog")?.close();
  draw();
});
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const box = /** @type {HTMLDialogElement} */ (form.parentElement);
  confirmations[box.id]?.(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
  box.close();
  draw();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && showMenu(null));
editor.addEventListener("beforeinput", () => (state.undo = version()));
editor.addEventListener("input", draw);
draw();
