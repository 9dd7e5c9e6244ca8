// A cell for each PE of each compute unit.

/** In the order of a `Pe`'s figures. */
const peFigures = ["Faults", "Write-backs", "Prefetches", "Stall cycles"];

/**
 * Tab goes to one cell of the grid, and the arrow keys go on from there.
 * @param {HTMLElement} grid @param {number} columns
 */
function makeOneTabStop(grid, columns) {
  const cells = /** @type {HTMLElement[]} */ ([...grid.querySelectorAll("[tabindex]")]);
  cells.forEach((cell, index) => { cell.tabIndex = index === 0 ? 0 : -1; });
  onArrows(grid, (right, down) => {
    const place = cells.findIndex(cell => cell === document.activeElement);
    const next = cells[place + right + down * columns];
    if (next) next.focus();
  });
}

/** @param {Kernel} kernel @param {number} figure Indexes `peFigures`. */
function peMap(kernel, figure) {
  const {units: unitCount, pes: peCount} = kernel.device;
  const pes = new Map(kernel.pes.map(([unit, pe, ...values]) => [unit * peCount + pe, values]));
  const units = new Map(kernel.units.map(([unit, ...cycles]) => [unit, cycles]));
  const most = greatest([...pes.values()].map(values => values[figure]));
  const longest = greatest([...units.values()].map(([cycles]) => cycles));

  const grid = make("div", "pe-map", make("span", "unit", "PE"));
  grid.style.setProperty("--pes", String(peCount));
  for (let pe = 0; pe < peCount; ++pe)
    grid.append(make("span", "", pe % Math.ceil(peCount / 16) === 0 && String(pe)));
  grid.append(make("span", "time", "Unit's time"));
  for (let unit = 0; unit < unitCount; ++unit) {
    grid.append(make("span", "unit", `Unit ${unit}`));
    for (let pe = 0; pe < peCount; ++pe) {
      const values = pes.get(unit * peCount + pe) || peFigures.map(() => 0);
      const cell = make("i", units.has(unit) ? "pe" : "pe idle");
      cell.style.setProperty("--heat", String(ratio(values[figure], most)));
      addTip(cell, `Unit ${unit}, PE ${pe}`,
        () => peFigures.map((name, index) => [name, countText(values[index])]));
      grid.append(cell);
    }
    const [cycles, computing] = units.get(unit) || [0, 0];
    const time = make("span", "time", !units.has(unit) ? "idle" :
      bar([[computing, "computing"], [cycles - computing, "stalled"]], longest));
    addTip(time, `Unit ${unit}`, () => [
      ["Busy", timeText(cycles * 1000 / kernel.device.clockMhz)],
      ["Stalled", percentText(cycles - computing, cycles)],
    ]);
    grid.append(time);
  }
  makeOneTabStop(grid, peCount + 1);
  return [grid, make("p", "note scale", worded(`${peFigures[figure]} of a PE`),
    make("span", "", "0"), make("i", "ramp"), make("span", "", countText(most)))];
}

/** @param {Kernel} kernel */
function showPeMap(kernel) {
  const body = make("div", "");
  fill(byId("pes"),
    heading("PEs", make("code", "", kernel.name), switcher(
      peFigures.map((name, figure) => [name, () => fill(body, ...peMap(kernel, figure))]))),
    body, kernel.boards > 1 &&
      make("p", "note", `The kernel ran on ${kernel.boards} boards, which are added together.`));
}
