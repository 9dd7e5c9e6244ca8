// Figures that show on hover, and on focus for those who use a keyboard.

/** @typedef {[name: string, value: string] | false} Fact */

/** @param {{clientX: number, clientY: number}} at @param {string} title @param {Fact[]} facts */
function showTip(at, title, facts) {
  const tip = byId("tip");
  fill(tip, make("b", "", title),
    ...facts.map(fact => fact && make("div", "", make("span", "", worded(fact[0])), fact[1])));
  tip.hidden = false;
  /** @type {(place: number, size: number, room: number) => string} */
  const beside = (place, size, room) =>
    `${Math.max(place + size + 24 > room ? place - size - 12 : place + 14, 0)}px`;
  tip.style.left = beside(at.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(at.clientY, tip.offsetHeight, innerHeight);
}

function hideTip() {
  byId("tip").hidden = true;
}

/** @param {HTMLElement} element @param {string} title @param {() => Fact[]} facts */
function addTip(element, title, facts) {
  if (element.querySelector("button") === null) element.tabIndex = 0;
  element.setAttribute("aria-describedby", "tip");
  element.addEventListener("mousemove", event => showTip(event, title, facts()));
  element.addEventListener("focusin", () => {
    const {left, bottom} = element.getBoundingClientRect();
    showTip({clientX: left, clientY: bottom}, title, facts());
  });
  element.addEventListener("mouseleave", hideTip);
  element.addEventListener("focusout", hideTip);
}

/**
 * Calls `move` for each arrow key, with its steps to the right and down.
 * @param {HTMLElement} element @param {(right: number, down: number) => void} move
 */
function onArrows(element, move) {
  /** @type {Record<string, [number, number]>} */
  const steps = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
  element.addEventListener("keydown", event => {
    if (!(event.key in steps) || event.altKey) return;
    event.preventDefault();
    move(...steps[event.key]);
  });
}

/** @param {number} value @param {number} count */
function clampIndex(value, count) {
  return Math.max(Math.min(value, count - 1), 0);
}

/**
 * Lets the arrow keys walk through the points of whichever chart is on the canvas.
 * @param {HTMLCanvasElement} canvas
 */
function addChartKeys(canvas) {
  let place = -1;
  onArrows(canvas, (right, down) => {
    const chart = /** @type {import("chart.js").Chart} */ (Chart.getChart(canvas));
    const points = chart.data.datasets.flatMap(({data, label}, datasetIndex) =>
      label === "roof" ? [] : data.map((_, index) => ({datasetIndex, index})));
    place = clampIndex(place + right + down, points.length);
    const {tooltip} = /** @type {{tooltip?: import("chart.js").TooltipModel<"line">}} */ (chart);
    if (!tooltip) return;
    tooltip.setActiveElements(points.slice(place, place + 1), {x: 0, y: 0});
    chart.update();
  });
}

/** @param {Cost} cost @returns {Fact[]} */
function factsOf(cost) {
  /** @type {[string, number, (value: number) => string][]} */
  const figures = [
    ["Computing", cost.compute || 0, timeText],
    ["Stalled", cost.stalled, timeText],
    ["Waiting for copies", cost.copyWait || 0, timeText],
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
