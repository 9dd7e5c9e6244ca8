// A kernel's faults on devices with other pages.

/** @param {Kernel} kernel @param {WhatIf} point */
function isTracedDevice({device}, point) {
  return point.pageSize === device.pageSize && point.pagesPerPe === device.pagesPerPe;
}

/**
 * @param {HTMLCanvasElement} canvas @param {Kernel} kernel @param {number[]} sizes
 * @param {(point: WhatIf) => number} valueOf @param {(value: number) => string} text
 */
function drawWhatIf(canvas, kernel, sizes, valueOf, text) {
  const curves = sizes.map(size => kernel.whatIf.filter(point => point.pageSize === size));
  const datasets = curves.map((points, index) => ({
    data: points.map(point => ({x: point.pagesPerPe, y: valueOf(point)})),
    borderColor: colourOf(`size-${index}`),
    backgroundColor: colourOf(`size-${index}`),
    borderWidth: sizes[index] === kernel.device.pageSize ? 3 : 1.5,
    order: sizes[index] === kernel.device.pageSize ? 0 : 1,
    pointRadius: points.map(point => isTracedDevice(kernel, point) ? 6 : 2),
    pointBackgroundColor: points.map(point =>
      colourOf(isTracedDevice(kernel, point) ? "card" : `size-${index}`)),
  }));
  const values = kernel.whatIf.map(valueOf);
  const isSteep = Math.min(...values) > 0 && greatest(values) > 20 * Math.min(...values);
  const older = Chart.getChart(canvas);
  if (older) older.destroy();
  new Chart(canvas, {
    type: "line",
    data: {datasets},
    options: {
      interaction: {mode: "nearest", intersect: false},
      scales: {
        x: {
          type: "logarithmic", bounds: "data", title: {display: true, text: "Pages per PE"},
          afterBuildTicks: axis => {
            axis.ticks = curves[0].map(point => ({value: point.pagesPerPe}));
          },
          ticks: {callback: value => String(value), maxRotation: 0},
        },
        y: {
          type: isSteep ? "logarithmic" : "linear", beginAtZero: !isSteep,
          ticks: {callback: value => text(Number(value)), maxTicksLimit: 7},
          afterBuildTicks: axis => {
            if (isSteep) axis.ticks = axis.ticks.filter(({value}) => /^10*$/.test(String(value)));
          },
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([{parsed}]) => `${counted(parsed.x, "page", "pages")} per PE`,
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
  const traced = kernel.whatIf.find(point => isTracedDevice(kernel, point));
  if (traced === undefined || kernel.whatIf.every(point => point.faults === 0)) {
    fill(view, heading("What-if", make("code", "", kernel.name)),
      emptyNote(sum(kernel.faults) === 0 ? "This kernel has no page faults." :
        "The trace has no estimate for this kernel. mppasim sweep can measure it."));
    return;
  }
  const scale = ratio(sum(kernel.faults), traced.faults) || 1;
  const sizes = [...new Set(kernel.whatIf.map(point => point.pageSize))];
  const {frame, canvas} = chartFrame(330, "Faults against pages per PE and page size");
  fill(view,
    make("div", "note", legend(sizes.map((size, index) =>
      ({name: `${bytesText(size)}${index === 0 ? " pages" : ""}`, colour: `size-${index}`})))),
    frame,
    make("p", "note", "The ring is the traced device. ", traced.whole && kernel.launches === 1 ?
      "The counts are exact; mppasim sweep also gives times." :
      `The others are scaled from ${traced.whole ? "" : "the start of "}one launch; ` +
        "mppasim sweep measures them."));
  view.prepend(heading("What-if", make("code", "", kernel.name), switcher([
    ["Faults", () => drawWhatIf(canvas, kernel, sizes, point => scale * point.faults, shortCount)],
    ["Bytes", () => drawWhatIf(canvas, kernel, sizes,
      point => scale * point.faults * point.pageSize, bytesText)],
  ])));
}
