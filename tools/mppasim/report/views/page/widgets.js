// The parts that the views are built from.

/** Each has a colour of this name in style.css. */
const faultKinds = [
  {name: "First touch", colour: "first-touch"},
  {name: "Capacity", colour: "capacity"},
  {name: "After a barrier", colour: "barrier"},
];

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Content[]} contents
 */
function make(tag, className, ...contents) {
  const element = document.createElement(tag);
  element.className = className;
  fill(element, ...contents);
  return element;
}

/** @param {Element} element @param {Content[]} contents */
function fill(element, ...contents) {
  element.replaceChildren();
  for (const content of contents) if (content !== false) element.append(content);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} className @param {() => void} action @param {Content[]} contents */
function button(className, action, ...contents) {
  const element = make("button", className, ...contents);
  element.addEventListener("click", action);
  return element;
}

/** @type {Map<string, string>} */
const knownColours = new Map();

/**
 * The value of a colour of style.css.
 * @param {string} name
 */
function colourOf(name) {
  const colour = knownColours.get(name) ||
    getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  knownColours.set(name, colour);
  return colour;
}

/** @param {number} rank A kernel's place among all, the longest first. */
function kernelColour(rank) {
  return rank >= 0 && rank < 7 ? `kernel-${rank}` : "kernel-other";
}

/** @param {string} colour */
function swatch(colour) {
  const element = make("i", "swatch");
  element.style.background = `var(--${colour})`;
  return element;
}

/** @param {{name: string, colour: string}[]} entries */
function legend(entries) {
  return make("div", "legend",
    ...entries.map(({name, colour}) => make("span", "", swatch(colour), name)));
}

/**
 * A stacked bar, which `whole` would fill.
 * @param {[number, string][]} parts @param {number} whole
 */
function bar(parts, whole) {
  return make("span", "bar", ...parts.filter(([value]) => value > 0).map(([value, colour]) => {
    const part = swatch(colour);
    part.style.width = `${100 * ratio(value, whole)}%`;
    return part;
  }));
}

/** @param {number[]} faults By kind. @param {number} whole */
function faultBar(faults, whole) {
  return bar(faults.map((count, kind) => [count, faultKinds[kind].colour]), whole);
}

/**
 * A figure with a bar beside it.
 * @param {string} text @param {Node} itsBar
 */
function gauge(text, itsBar) {
  return make("span", "gauge", make("span", "", text), itsBar);
}

/** @param {string} title @param {Content} subject @param {Content[]} tools */
function heading(title, subject, ...tools) {
  return make("header", "", make("h2", "", worded(title)),
    make("span", "subject", subject), ...tools);
}

/** @param {string} text */
function emptyNote(text) {
  return make("p", "empty", worded(text));
}

/**
 * Buttons of which one is pressed, at first the first.
 * @param {[string, () => void][]} choices
 */
function switcher(choices) {
  const buttons = choices.map(([name], chosen) => button("", () => choose(chosen), worded(name)));
  /** @param {number} chosen */
  function choose(chosen) {
    buttons.forEach((each, index) => each.setAttribute("aria-pressed", String(index === chosen)));
    choices[chosen][1]();
  }
  choose(0);
  return make("div", "buttons", ...buttons);
}

/**
 * Puts the first `shown` items into `parent`. Returns a button for the rest, if there are more.
 * @template Item
 * @param {Element} parent @param {Item[]} items @param {number} shown
 * @param {(item: Item, index: number) => Node} render
 */
function showFirst(parent, items, shown, render) {
  fill(parent, ...items.slice(0, shown).map(render));
  const more = button("more", () => {
    items.forEach((item, index) => index >= shown && parent.append(render(item, index)));
    more.remove();
  }, `Show ${countText(items.length - shown)} more`);
  return items.length > shown && more;
}

/** @typedef {[name: string, value: string] | false} Fact */

/** @param {MouseEvent} event @param {string} title @param {Fact[]} facts */
function showTip(event, title, facts) {
  const tip = byId("tip");
  fill(tip, make("b", "", title),
    ...facts.map(fact => fact && make("div", "", make("span", "", worded(fact[0])), fact[1])));
  tip.hidden = false;
  /** @type {(at: number, size: number, room: number) => string} */
  const beside = (at, size, room) => `${at + size + 24 > room ? at - size - 12 : at + 14}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}

function hideTip() {
  byId("tip").hidden = true;
}

/** @param {HTMLElement} element @param {string} title @param {() => Fact[]} facts */
function addTip(element, title, facts) {
  element.addEventListener("mousemove", event => showTip(event, title, facts()));
  element.addEventListener("mouseleave", hideTip);
}

/** @param {Cost} cost @returns {Fact[]} */
function factsOf(cost) {
  /** @type {[string, number, (value: number) => string][]} */
  const figures = [
    ["Stalled", cost.stalled, timeText],
    ["First-touch faults", cost.faults[0], countText],
    ["Capacity faults", cost.faults[1], countText],
    ["Faults after a barrier", cost.faults[2], countText],
    ["Write-backs", cost.writeBacks, countText],
    ["Prefetches", cost.prefetches, countText],
    ["Global atomics", cost.atomics, countText],
    ["Bytes used", cost.bytesUsed, bytesText],
    ["Bytes fetched", cost.bytesFetched, bytesText],
    ["Bytes copied", cost.bytesCopied, bytesText],
  ];
  return figures.map(([name, value, text]) => value > 0 && [name, text(value)]);
}

function styleCharts() {
  const {defaults} = Chart;
  defaults.animation = false;
  defaults.maintainAspectRatio = false;
  defaults.color = colourOf("muted");
  defaults.borderColor = colourOf("rule");
  defaults.font.family = getComputedStyle(document.body).fontFamily;
  defaults.font.size = 11;
  defaults.scale.grid.drawTicks = false;
  defaults.scale.ticks.padding = 7;
  defaults.plugins.legend.display = false;
  Object.assign(defaults.plugins.tooltip,
    {backgroundColor: colourOf("ink"), displayColors: false, padding: 9});
}

/**
 * A place for a chart.
 * @param {number} height @param {string} description
 */
function chartFrame(height, description) {
  const canvas = make("canvas", "");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  const frame = make("div", "chart", canvas);
  frame.style.height = `${height}px`;
  return {frame, canvas};
}

/**
 * Empties a view, and frees its charts.
 * @param {string} id
 */
function cleared(id) {
  const view = byId(id);
  for (const canvas of view.querySelectorAll("canvas")) {
    const chart = Chart.getChart(canvas);
    if (chart) chart.destroy();
  }
  fill(view);
  return view;
}
