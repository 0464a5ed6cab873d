// The map: its lines, what is selected on it, and its search. Screens go by their numbers.

/** With more ways across the tree than this, they are drawn only for the screen that is selected. */
const MOST_CROSSINGS = 16;
/** From the top of a node to the middle of its picture. */
const PORT = 89;

/** @typedef {{ left: number, top: number, width: number }} Spot */

/**
 * @param {HTMLElement} element a node or a frame
 * @param {number} [down] where lines meet it
 * @returns {Spot}
 */
function spotOf({ style }, down = PORT) {
  return { left: parseFloat(style.left), top: parseFloat(style.top) + down, width: parseFloat(style.width || "216") };
}

/**
 * A line of the tree: across, down and across again.
 * @param {Spot} from
 * @param {Spot} to
 */
function branch(from, to) {
  const [start, bend] = [from.left + from.width, to.left - 36];
  if (to.top - from.top < 12) return `M${start} ${from.top}H${to.left}`;
  return `M${start} ${from.top}H${bend - 8}q8 0 8 8V${to.top - 8}q0 8 8 8H${to.left}`;
}

/**
 * Any other line. One that runs back, or within a column, keeps below the line that runs forth.
 * @param {Spot} from
 * @param {Spot} to
 */
function curve(from, to) {
  const side = Math.sign(to.left - from.left);
  const [x0, x1] = [from.left + (side < 0 ? 0 : from.width), to.left + (side > 0 ? 0 : to.width)];
  const [y0, y1] = [from.top, to.top].map((top) => top + (side > 0 ? -20 : 24));
  const pull = side ? Math.max(20, Math.abs(x1 - x0) / 2) : 60;
  return `M${x0} ${y0}C${x0 + pull * (side || 1)} ${y0} ${x1 - pull * (side || -1)} ${y1} ${x1} ${y1}`;
}

/**
 * @param {string} shape
 * @param {string} classes
 */
function line(shape, classes) {
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", shape);
  path.setAttribute("class", classes);
  return path;
}

/** @param {number} screen */
function panelOf(screen) {
  return /** @type {HTMLTemplateElement} */ (one(`#screen-${screen}`)).content;
}

/**
 * Says which control of a screen a search has found. The card shows its name and address anyway.
 * @param {number} screen
 * @param {string[]} wanted
 */
function matchOn(screen, wanted) {
  const names = all(".controls bdi", panelOf(screen)).map((control) => control.textContent ?? "");
  const hits = (/** @type {string} */ name) => wanted.filter((word) => name.toLowerCase().includes(word)).length;
  const [best] = names.filter(hits).sort((a, b) => hits(b) - hits(a));
  return best ? `Has "${best}"` : "";
}

class ScreenMap {
  /** @type {string[] | undefined} What the search looks through, for each screen. */
  words;
  /** @type {HTMLElement[]} */
  found = [];
  turn = 0;

  /** @param {HTMLElement} page */
  constructor(page) {
    this.page = page;
    this.stage = new Stage(page);
    this.nodes = all(".node", page);
    this.ways = (one("#lines").dataset.ways ?? "").split(" ").filter(Boolean).map((way) => way.split(",").map(Number));
    this.draw();
    this.stage.fit(0.6);
    const search = /** @type {HTMLInputElement} */ (one("#search"));
    search.addEventListener("input", () => this.search(search.value));
    search.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !this.found.length) return;
      // Following the link would take the focus out of the field.
      history.pushState(null, "", one(".card", this.found[this.turn++ % this.found.length]).getAttribute("href"));
      route(false);
    });
    page.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && event.target !== search) location.hash = "map";
    });
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  shape(from, to) {
    const isBranch = this.nodes[to].dataset.parent === String(from) && !this.nodes[to].matches(".framed");
    return (isBranch ? branch : curve)(spotOf(this.nodes[from]), spotOf(this.nodes[to]));
  }

  /** The tree, and the ways across it that are not folded, do not only lead back, and would not run behind a grid. */
  draw() {
    const hangs = (/** @type {number} */ child, /** @type {number} */ parent) => this.nodes[child].dataset.parent === String(parent);
    const tree = this.ways.filter(([from, to]) => hangs(to, from) && !this.nodes[to].matches(".framed"));
    const isFramed = (/** @type {number} */ screen) => this.nodes[screen].matches(".framed");
    const across = this.ways.filter(([from, to, isFolded]) =>
      !isFolded && !hangs(to, from) && !hangs(from, to) && !(isFramed(from) && isFramed(to)));
    const lines = [...(across.length > MOST_CROSSINGS ? [] : across), ...tree].flatMap(([from, to]) => {
      const grip = line(this.shape(from, to), "grip");
      grip.addEventListener("click", () => (location.hash = `way-${from}-${to}`));
      return [line(this.shape(from, to), hangs(to, from) ? "" : "cross"), grip];
    });
    const frames = all(".frame[data-parent]", this.page).map((frame) =>
      line(branch(spotOf(this.nodes[Number(frame.dataset.parent)]), spotOf(frame, PORT + 16)), ""));
    one("#lines g").replaceChildren(...lines, ...frames);
  }

  /** @param {HTMLTemplateElement | null} template that of a screen, a way or a counterexample */
  select(template) {
    const screens = (template?.dataset.screens ?? "").split(" ").filter(Boolean).map(Number);
    const fails = template?.hasAttribute("data-fails") ?? false;
    this.page.classList.toggle("fails", fails);
    for (const node of all(".chosen", this.page)) {
      node.classList.remove("chosen");
      delete node.dataset.order;
    }
    screens.forEach((screen, index) => {
      const { classList, dataset } = this.nodes[screen];
      classList.add("chosen");
      if (fails) dataset.order = [dataset.order, index + 1].filter(Boolean).join(", ");
    });
    const own = screens.length === 1 && !fails ? this.ways.filter((way) => way.slice(0, 2).includes(screens[0])) : [];
    const lit = [...own, ...screens.slice(1).map((to, index) => [screens[index], to])];
    all("#lines g")[1].replaceChildren(...lit.map(([from, to]) => line(this.shape(from, to), own.length && to === screens[0] ? "lit in" : "lit")));
    this.fillPanel(template);
    if (screens.length) this.stage.reveal(screens.map((screen) => this.nodes[screen]));
  }

  /** @param {HTMLTemplateElement | null} template */
  fillPanel(template) {
    const panel = one("#panel");
    panel.hidden = !template;
    const close = Object.assign(document.createElement("a"), { href: "#map", className: "button", textContent: "Close" });
    panel.replaceChildren(...(template ? [close, template.content.cloneNode(true)] : []));
    for (const place of all("[data-screen]", panel)) {
      const screen = Number(place.dataset.screen);
      const link = Object.assign(document.createElement("a"), { href: `#screen-${screen}` });
      link.append(one("h2 bdi", panelOf(screen)).cloneNode(true));
      place.append(document.createElement("p"), one(".shot", panelOf(screen)).cloneNode(true));
      one("p", place).append(link);
    }
    showPictures(panel);
    panel.scrollTop = 0;
  }

  /** @param {string} typed */
  search(typed) {
    const wanted = typed.toLowerCase().split(/\s+/).filter(Boolean);
    const words = (this.words ??= this.nodes.map((node, screen) =>
      [...all(".card bdi", node), ...all(".controls bdi", panelOf(screen))].map((part) => part.textContent).join("\n").toLowerCase()));
    const fitting = this.nodes.filter((_, screen) => wanted.length && wanted.every((word) => words[screen].includes(word)));
    const isNamed = (/** @type {HTMLElement} */ node) => Number(one("b", node).textContent?.toLowerCase().includes(wanted.join(" ")));
    [this.found, this.turn] = [fitting.sort((a, b) => isNamed(b) - isNamed(a)), 0];
    for (const node of this.nodes) {
      node.classList.toggle("found", this.found.includes(node));
      node.classList.toggle("faded", wanted.length > 0 && !this.found.includes(node));
      one(".match", node).textContent = this.found.includes(node) ? matchOn(this.nodes.indexOf(node), wanted) : "";
    }
    one("#found").textContent = wanted.length ? `${this.found.length} of ${this.nodes.length}${this.found.length ? "; Enter opens each" : ""}` : "";
    if (this.found.length) this.stage.reveal(this.found.slice(0, 1));
  }
}
