// What a kernel took when it ran again on devices with other pages.

/** @param {Kernel} kernel @param {WhatIf} point */
function isTracedDevice({device}, point) {
  return point.pageSize === device.pageSize && point.pagesPerPe === device.pagesPerPe;
}

/** @param {Kernel} kernel */
function pageSizesOf(kernel) {
  return [...new Set(kernel.whatIf.map(point => point.pageSize))];
}

/**
 * @param {HTMLCanvasElement} canvas @param {Kernel} kernel
 * @param {(point: WhatIf) => number | null} valueOf @param {(value: number) => string} text
 */
function drawWhatIf(canvas, kernel, valueOf, text) {
  const sizes = pageSizesOf(kernel);
  const known = kernel.whatIf.filter(point => valueOf(point) !== null);
  const datasets = sizes.map((size, index) => {
    const points = known.filter(point => point.pageSize === size);
    return {
      data: points.map(point => ({x: point.pagesPerPe, y: Number(valueOf(point))})),
      borderColor: colourOf(`size-${index}`),
      borderWidth: 2,
      borderDash: [3, 4], // Nothing is known between two points.
      pointRadius: points.map(point => isTracedDevice(kernel, point) ? 6 : 3.5),
      pointBackgroundColor: points.map(point =>
        colourOf(isTracedDevice(kernel, point) ? "card" : `size-${index}`)),
    };
  });
  const values = known.map(point => Number(valueOf(point)));
  const isSteep = Math.min(...values) > 0 && greatest(values) > 20 * Math.min(...values);
  const counts = [...new Set(known.map(point => point.pagesPerPe))].sort((a, b) => a - b);
  const older = Chart.getChart(canvas);
  if (older) older.destroy();
  new Chart(canvas, {
    type: "line",
    data: {datasets},
    options: {
      interaction: {mode: "nearest", intersect: false},
      scales: {
        x: {
          type: "logarithmic", min: counts[0] / 1.2, max: greatest(counts) * 1.2,
          title: {display: true, text: worded("Pages per PE")},
          afterBuildTicks: axis => {
            axis.ticks = counts.filter((count, index) => index === 0 ||
              count > 1.15 * counts[index - 1]).map(value => ({value}));
          },
          ticks: {callback: value => String(value), maxRotation: 0},
        },
        y: {
          type: isSteep ? "logarithmic" : "linear", beginAtZero: !isSteep,
          ticks: {callback: value => text(Number(value)), maxTicksLimit: 7},
          afterBuildTicks: axis => { if (isSteep) keepPowersOfTen(axis); },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{parsed}]) => worded(`${counted(parsed.x, "page", "pages")} per PE`),
            label: ({datasetIndex, parsed}) =>
              `${bytesText(sizes[datasetIndex])}: ${text(parsed.y)}`,
          },
        },
      },
    },
  });
}

/** @param {Kernel} kernel */
function showWhatIf(kernel) {
  const view = cleared("what-if");
  const name = make("code", "", kernel.name);
  if (kernel.whatIf.length < 2) {
    fill(view, heading("With other caches", name),
      emptyNote(sum(kernel.faults) === 0 ? "This kernel has no page faults." :
        "No experiment stands for all of this kernel's launches. mppasim sweep can measure it."));
    return;
  }
  const {frame, canvas} = chartFrame(330, "Time or faults against pages per PE and page size");
  fill(view,
    make("div", "note", legend(pageSizesOf(kernel).map((size, index) =>
      ({name: worded(`${bytesText(size)} pages`), colour: `size-${index}`})))),
    frame,
    make("p", "note", "The ring is the traced device. ", kernel.isWhatIfExact ?
      "Each dot is an exact run." :
      "Each dot is a run of one launch, or of one unit's part, scaled to the others like it."));
  /** @type {[string, () => void][]} */
  const views = [
    ["Time", () => drawWhatIf(canvas, kernel, point => point.time, timeText)],
    ["Faults", () => drawWhatIf(canvas, kernel, point => point.faults, shortCount)],
  ];
  const hasTimes = kernel.whatIf.some(point => point.time !== null);
  view.prepend(heading("With other caches", name, switcher(views.slice(hasTimes ? 0 : 1))));
}
