// The run's totals, its kernels and the advice.

/** @param {string} name @param {string} value @param {string} detail */
function tile(name, value, detail) {
  return make("div", "card tile",
    make("h3", "", name), make("b", "", value), make("p", "", detail));
}

/** @param {Trace} trace */
function totalTiles({kernels, timeline}) {
  /** @param {(kernel: Kernel) => number} figure */
  const total = figure => sum(kernels.map(figure));
  const time = total(kernel => kernel.time);
  const stalled = total(kernel => kernel.stalled);
  const faults = total(kernel => sum(kernel.faults));
  const repeats = faults - total(kernel => kernel.faults[0]);
  const bytesUsed = total(kernel => kernel.bytesUsed);
  const bytesFetched = total(kernel => kernel.bytesFetched);
  const moved = sum(timeline.rows.filter(row => row.kind === "link")
    .flatMap(row => row.slices.map(([, , , , , , , bytes]) => bytes)));
  return make("div", "tiles",
    tile("Simulated run", timeText(timeline.end), `${bytesText(moved)} over the host link`),
    tile("In kernels", timeText(time),
      counted(total(kernel => kernel.launches), "launch", "launches")),
    tile("Stalled on memory", percentText(stalled, time), `${timeText(stalled)} of kernel time`),
    tile(worded("Page faults"), shortCount(faults),
      worded(`${percentText(repeats, faults)} fetch a page again`)),
    tile("Used per byte fetched", useText({bytesUsed, bytesFetched}),
      `${bytesText(bytesFetched)} fetched`));
}

/** @param {Kernel[]} kernels @param {Select} select */
function kernelTable(kernels, select) {
  const mostFaults = greatest(kernels.map(kernel => sum(kernel.faults)));
  const body = make("tbody", "");
  const more = showFirst(body, kernels, 8, (kernel, rank) => {
    const {time, stalled, faults} = kernel;
    const cells = [
      countText(kernel.launches),
      gauge(timeText(time), timeBar(kernel, kernels[0].time)),
      percentText(stalled, time),
      kernel.bound,
      gauge(countText(sum(faults)), faultBar(faults, mostFaults)),
      useText(kernel),
    ];
    const row = make("tr", "",
      make("td", "name", swatch(kernelColour(rank)), make("button", "", kernel.name)),
      ...cells.map(cell => make("td", "", cell)));
    row.dataset.kernel = String(kernel.id);
    row.addEventListener("click", () => select(kernel));
    addTip(row, `${kernel.name} ${kernel.options}`, () => factsOf(kernel));
    return row;
  });
  const head = make("tr", "", make("th", "name", "Kernel"), make("th", "", "Launches"),
    make("th", "gauged", "Time"), make("th", "", "Stalled"), make("th", "", "Bound"),
    make("th", "gauged", worded("Page faults")), make("th", "", "Used / fetched"));
  const card = make("div", "card",
    heading("Kernels", "by simulated time", legend(timeParts), legend(faultKinds)),
    kernels.length === 0 ? emptyNote("No kernel ran.") :
      make("div", "wide", make("table", "kernels", make("thead", "", head), body)),
    more);
  card.id = "kernel-table";
  return card;
}

/** @param {Trace} trace @param {Select} select */
function showOverview(trace, select) {
  const {device, findings} = trace;
  const chips = [
    device.name,
    `${device.units} units × ${device.pes} PEs at ${device.clockMhz} MHz`,
    worded(counted(device.pagesPerPe, "page", "pages")) +
      ` of ${bytesText(device.pageSize)} per PE`,
  ];
  const title = make("h1", "", trace.command);
  title.title = trace.command;
  const defects = make("div", "");
  const moreDefects = showFirst(defects, findings, 3, ({kind, kernel, line, message}) =>
    make("p", "notice finding", make("b", "", kind),
      `${kernel}${line > 0 ? `, line ${line}` : ""}${kernel && ": "}${message}`));
  fill(byId("overview"),
    make("div", "run", title, make("div", "chips", ...chips.map(text => make("span", "", text)))),
    totalTiles(trace),
    findings.length > 0 && make("div", "", defects, moreDefects),
    kernelTable(trace.kernels, select),
    make("p", "notice", trace.caveats.join(" ")));
}

/** @param {Kernel[]} kernels @param {Select} select */
function showKernelList(kernels, select) {
  const time = sum(kernels.map(kernel => kernel.time));
  const list = make("div", "");
  const more = showFirst(list, kernels, 50, (kernel, rank) => {
    const entry = button("", () => select(kernel), make("span", "name", kernel.name),
      make("span", "", percentText(kernel.time, time)),
      bar([[kernel.time, kernelColour(rank)]], time));
    entry.dataset.kernel = String(kernel.id);
    entry.title = kernel.name;
    return entry;
  });
  fill(byId("kernel-list"), list, more);
}

/**
 * Marks the kernel in the list and in the table, and unfolds them if it is further down.
 * @param {Kernel} kernel
 */
function markChosenKernel(kernel) {
  const own = `[data-kernel="${kernel.id}"]`;
  for (const list of [byId("kernel-list"), byId("kernel-table")]) {
    const more = /** @type {HTMLElement | null} */ (list.querySelector(".more"));
    if (list.querySelector(own) === null && more) more.click();
  }
  for (const entry of document.querySelectorAll("[data-kernel]")) {
    entry.classList.toggle("current", entry.matches(own));
    entry.setAttribute("aria-current", String(entry.matches(own)));
  }
}
