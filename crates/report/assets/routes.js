// The address says what is shown: a page, or something on the map. So all of it can be linked to, and Back works.

/** @type {ScreenMap | undefined} */
let screenMap;
/** @type {HTMLElement | undefined} */
let shownPage;

/** @type {Map<Element, HTMLElement>} For each page, the entry of its list through which it was left. */
const exits = new Map();

one("main").addEventListener("click", ({ target }) => {
  const entry = /** @type {Element} */ (target).closest("a.row, .checks a, .columns a");
  if (entry && shownPage) exits.set(shownPage, /** @type {HTMLElement} */ (entry));
});

/**
 * A view's drawing is the file that its link downloads.
 * @param {HTMLElement} page
 */
function showDrawing(page) {
  const drawing = page.querySelector(".drawing:not([src])");
  drawing?.addEventListener("load", () => new Stage(page).fit(0.75));
  drawing?.setAttribute("src", one('[download$=".svg"]', page).getAttribute("href") ?? "");
}

/** @param {boolean} isFirst whether the report has just opened */
function route(isFirst) {
  const id = location.hash.slice(1);
  const target = document.getElementById(id) ?? document.querySelector(`.page[data-tab="${CSS.escape(id)}"]`);
  one("#missing").textContent = id && !target ? `This report has nothing at #${id}, so here is its first page.` : "";
  const page = /** @type {HTMLElement} */ (target?.closest(".page") ?? one(".page"));
  const isNew = page !== shownPage;
  shownPage = page;
  for (const other of all(".page")) other.hidden = other !== page;
  for (const tab of all(".bar nav a")) tab.ariaCurrent = tab.getAttribute("href") === `#${page.dataset.tab ?? page.id}` ? "page" : null;
  showPictures(page);
  showDrawing(page);
  const template = target instanceof HTMLTemplateElement ? target : null;
  const wasChosen = document.querySelector(".chosen .card");
  if (page.id === "map") (screenMap ??= new ScreenMap(page)).select(template);
  if (isNew) scrollTo(0, 0);
  if (isFirst || document.activeElement?.id === "search") return;
  const exit = exits.get(page);
  exits.delete(page);
  exit?.scrollIntoView({ block: "center" });
  const focused = template ? one("#panel") : /** @type {HTMLElement} */ (exit ?? ((!isNew && wasChosen) || one("h1", page)));
  if (focused.matches("h1")) focused.tabIndex = -1;
  focused.focus({ preventScroll: true });
}

addEventListener("hashchange", () => route(false));
route(true);
