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
  // Past those of style.css, steps of the golden angle keep neighbours far apart in hue.
  if (rank >= 7)
    document.body.style.setProperty(`--kernel-${rank}`,
      `hsl(${Math.round(rank * 137.5 + 130) % 360}, 55%, ${[38, 58, 48][rank % 3]}%)`);
  return `kernel-${rank}`;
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
 * For an element that takes the place of the button that had the focus.
 * @param {Element} element
 */
function focusFirstIn(element) {
  const target = /** @type {HTMLElement} */ (element.querySelector("button") || element);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({preventScroll: true});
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
    if (document.activeElement === more) focusFirstIn(parent.children[shown]);
    more.remove();
  }, `Show ${countText(items.length - shown)} more`);
  return items.length > shown && more;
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
  canvas.setAttribute("aria-label", `${worded(description)}. The arrow keys show the figures.`);
  canvas.tabIndex = 0;
  addChartKeys(canvas);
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
