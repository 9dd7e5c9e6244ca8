// Which page of each buffer faults when.

/**
 * @param {HTMLCanvasElement} canvas @param {KernelBuffer} buffer
 * @param {number} pageCount @param {number} end
 */
function drawFaults(canvas, buffer, pageCount, end) {
  const kinds = faultKinds.map((_, index) => buffer.sample.filter(([, , kind]) => kind === index));
  const datasets = kinds.map((faults, kind) => ({
    data: faults.map(([time, page]) => ({x: time, y: page})),
    backgroundColor: colourOf(faultKinds[kind].colour),
    order: faults.length, // The rarer kinds go on top.
  }));
  const radius = buffer.sample.length > 2000 ? 1.1 : buffer.sample.length > 200 ? 1.7 : 2.5;
  new Chart(canvas, {
    type: "scatter",
    data: {datasets},
    options: {
      parsing: false,
      elements: {point: {radius, borderWidth: 0, hitRadius: 3}},
      scales: {
        x: {
          min: 0, max: end,
          ticks: {callback: timeTick, includeBounds: false, maxRotation: 0, maxTicksLimit: 6},
        },
        y: {
          min: -0.5, max: pageCount - 0.5, title: {display: true, text: worded("Page")},
          ticks: {precision: 0, includeBounds: false, maxTicksLimit: 6},
          afterBuildTicks: axis => {
            axis.ticks = axis.ticks.filter(({value}) => Number.isInteger(value));
          },
          afterFit: axis => { axis.width = 64; },
        },
      },
      plugins: {
        tooltip: {
          filter: (_, index) => index === 0,
          callbacks: {
            label: ({datasetIndex, dataIndex}) => {
              const [time, page, kind, line] = kinds[datasetIndex][dataIndex];
              return [faultKinds[kind].name, worded(`Page ${page} at ${timeText(time)}`),
                `Source line ${line}`];
            },
          },
        },
      },
    },
  });
}

/** @param {Kernel} kernel */
function showPages(kernel) {
  const view = cleared("pages");
  const buffers = kernel.buffers.filter(buffer => buffer.sample.length > 0)
    .sort((a, b) => sum(b.faults) - sum(a.faults));
  const faults = sum(kernel.faults);
  const title = heading("Pages over time", make("code", "", kernel.name), legend(faultKinds));
  if (buffers.length === 0) {
    fill(view, title, emptyNote(faults === 0 ? "This kernel has no page faults." :
      "The trace holds none of this kernel's faults one by one."));
    return;
  }

  const shown = buffers.flatMap(buffer => buffer.sample);
  const end = 1.02 * greatest(shown.map(([time]) => time)) + 1;
  const charts = make("div", "buffers");
  const more = showFirst(charts, buffers, 6, buffer => {
    const pageCount = Math.max(Math.ceil(buffer.size / kernel.device.pageSize),
      greatest(buffer.sample.map(([, page]) => page + 1)));
    const {frame, canvas} = chartFrame(200, "A buffer's faults over time");
    drawFaults(canvas, buffer, pageCount, end);
    return make("figure", "", make("figcaption", "", make("code", "", buffer.name),
      `${bytesText(buffer.size)} · ${worded(counted(sum(buffer.faults), "fault", "faults"))} · ` +
        `${timeText(buffer.stalled)} stalled`), frame);
  });
  fill(view, title, charts, more, make("p", "note", worded("Each dot is a fault. "),
    shown.length < faults && `${countText(shown.length)} of ${countText(faults)} are shown. `,
    kernel.launches > 1 && "The kernel's launches are laid end to end."));
}
