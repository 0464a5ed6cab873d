// What every report has: pictures, copying, and the theme. The files of this folder make one module.

/**
 * An element that the templates always write.
 * @param {string} selector
 * @param {ParentNode} [within]
 */
function one(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

const pictures = (one("#pictures").textContent ?? "").split("\n");

/** @param {ParentNode} within */
function showPictures(within) {
  for (const image of all("img[data-picture]:not([src])", within)) {
    image.setAttribute("decoding", "async");
    image.setAttribute("src", pictures[Number(image.dataset.picture)]);
  }
}

const enlarged = /** @type {HTMLDialogElement} */ (one("#enlarged"));
enlarged.addEventListener("click", () => enlarged.close());
// An enlarged picture has an entry in the history, so that Back closes it.
enlarged.addEventListener("close", () => history.state === "enlarged" && history.back());
addEventListener("popstate", () => enlarged.close());

/** @param {Element} shot */
function enlarge(shot) {
  one("div", enlarged).replaceChildren(one(".picture", shot).cloneNode(true));
  enlarged.showModal();
  history.pushState("enlarged", "");
}

let statusTimer = 0;

/** @param {string} words */
function announce(words) {
  one("#status").textContent = words;
  clearTimeout(statusTimer);
  statusTimer = setTimeout(() => (one("#status").textContent = ""), 4000);
}

/**
 * A page that is served over plain HTTP, or in a frame, has only the old way to the clipboard.
 * @param {string} text
 */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return isCopied;
  }
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  document.documentElement.classList.toggle("dark", isDark);
  one("#theme").ariaPressed = String(isDark);
}

/**
 * Uses the browser's storage, which a frame or a setting may forbid.
 * @param {(storage: Storage) => string | null | void} use
 */
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const THEME_KEY = "statewalk-theme";
const darkness = matchMedia("(prefers-color-scheme: dark)");

function showChosenTheme() {
  const chosen = stored((storage) => storage.getItem(THEME_KEY));
  setTheme(chosen ? chosen === "dark" : darkness.matches);
}

showChosenTheme();
darkness.addEventListener("change", showChosenTheme);
one("#theme").addEventListener("click", () => {
  const isDark = one("#theme").ariaPressed !== "true";
  setTheme(isDark);
  stored((storage) => storage.setItem(THEME_KEY, isDark ? "dark" : "light"));
});

one("main").addEventListener("click", async ({ target }) => {
  const button = /** @type {Element} */ (target).closest("button");
  if (button?.matches(".shot")) enlarge(button);
  if (button?.dataset.copy) announce((await copy(button.dataset.copy)) ? "Copied" : "The browser does not let this page copy");
});
