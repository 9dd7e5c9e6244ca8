// Where a kernel's time goes, what bounds it, and its place under the chip's roofline.

/** @type {{name: string, colour: string, of: (kernel: Kernel) => number}[]} */
const timeParts = [
  {name: "Launching", colour: "transfer", of: kernel => kernel.launching},
  {name: "Computing", colour: "computing", of: kernel => kernel.compute},
  {name: "Imbalance", colour: "imbalance", of: kernel => kernel.imbalance},
  {name: "Stalled", colour: "stalled", of: kernel => kernel.stalled - kernel.ddrWait},
  {name: "Waiting for the DDR", colour: "ddr", of: kernel => kernel.ddrWait},
];

/** @param {Kernel} kernel @param {number} whole */
function timeBar(kernel, whole) {
  return bar(timeParts.map(({colour, of}) => [of(kernel), colour]), whole);
}

/**
 * @param {string} title @param {[name: string, value: number, colour: string][]} parts
 * @param {(value: number) => string} text
 */
function shareTable(title, parts, text) {
  const whole = sum(parts.map(([, value]) => value));
  return whole > 0 && make("table", "shares",
    make("caption", "", title),
    ...parts.filter(([, value]) => value > 0).map(([name, value, colour]) => make("tr", "",
      make("td", "name", name), make("td", "", text(value)),
      make("td", "", gauge(percentText(value, whole), bar([[value, colour]], whole))))));
}

/** @param {Kernel} kernel */
function showBound(kernel) {
  fill(byId("bound"), heading("Where the time goes", make("code", "", kernel.name)),
    make("p", "verdict", make("b", "", `Bound: ${kernel.bound}`), kernel.boundReason),
    shareTable("Time", timeParts.map(({name, colour, of}) => [name, of(kernel), colour]), timeText),
    shareTable("Operations", kernel.mix.map(([kind, count]) => [kind, count, "computing"]),
      shortCount));
}

/** @param {number} perSecond */
function flopsText(perSecond) {
  return roundText(withUnit(perSecond, 1000, [" ", " k", " M", " G", " T"])) + "FLOP/s";
}

/** @param {import("chart.js").Scale} axis */
function keepPowersOfTen(axis) {
  axis.ticks = axis.ticks.filter(({value}) =>
    Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-6);
}

/** @param {Trace} trace @param {Kernel} chosen */
function showRoofline(trace, chosen) {
  const view = cleared("roofline");
  const title = heading("Roofline", make("code", "", chosen.name));
  /** @param {Kernel} kernel */
  const hasPlace = kernel => kernel.floatOperations > 0 && kernel.bytesMoved > 0;
  if (!hasPlace(chosen)) {
    fill(view, title, emptyNote("The trace counts no floating-point operations or no traffic."));
    return;
  }
  const {peak, ddrBandwidth} = chosen.device;
  const kernels = trace.kernels.filter(hasPlace);
  const points = kernels.map(({floatOperations, bytesMoved, time}) =>
    ({x: floatOperations / bytesMoved, y: 1e9 * floatOperations / time}));
  const ridge = peak / ddrBandwidth;
  const [left, right] = [Math.min(ridge, ...points.map(({x}) => x)) / 10,
    greatest([ridge, ...points.map(({x}) => x)]) * 10];
  const {frame, canvas} = chartFrame(300, "Speed against operations for each byte moved");
  fill(view, title, frame, make("p", "note",
    `${chosen.name} reaches ${(100 * chosen.peakShare).toPrecision(2)}% of the chip's peak of ` +
    `${flopsText(peak)}. The slope is the DDR's bandwidth.`));
  new Chart(canvas, {
    type: "scatter",
    data: {datasets: [{
      data: points,
      pointRadius: kernels.map(kernel => kernel === chosen ? 7 : 3.5),
      backgroundColor: kernels.map(kernel => colourOf(kernelColour(trace.kernels.indexOf(kernel)))),
    }, {
      label: "roof",
      data: [{x: left, y: left * ddrBandwidth}, {x: ridge, y: peak}, {x: right, y: peak}],
      showLine: true, pointRadius: 0, pointHitRadius: 0, borderWidth: 2,
      borderColor: colourOf("computing"),
    }]},
    options: {
      scales: {
        x: {
          type: "logarithmic", min: left, max: right, afterBuildTicks: keepPowersOfTen,
          title: {display: true, text: "Operations for each byte to or from the DDR"},
          ticks: {callback: value => String(Number(Number(value).toPrecision(1)))},
        },
        y: {
          type: "logarithmic", max: 2 * peak, afterBuildTicks: keepPowersOfTen,
          ticks: {callback: value => flopsText(Number(value))},
        },
      },
      plugins: {
        tooltip: {
          filter: ({datasetIndex}) => datasetIndex === 0,
          callbacks: {
            label: ({dataIndex, parsed}) => [kernels[dataIndex].name, flopsText(parsed.y),
              `${parsed.x.toPrecision(3)} operations a byte`],
          },
        },
      },
    },
  });
}
