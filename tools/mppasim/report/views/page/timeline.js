// The queues, the host link and the compute units over time. Chart.js draws the axes.

const rowHeight = 20;

/**
 * The index of the first slice that ends at `time` or later.
 * @param {Slice[]} slices @param {number} time
 */
function firstEndingFrom(slices, time) {
  let [low, high] = [0, slices.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const [start, length] = slices[middle];
    if (start + length < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

class TimelineChart {
  /** @param {Trace} trace @param {HTMLCanvasElement} canvas @param {Select} select */
  constructor({timeline, kernels}, canvas, select) {
    const ranks = new Map(kernels.map((kernel, rank) => [kernel.id, rank]));
    this.rows = timeline.rows;
    /** @type {Kernel | undefined} */
    this.chosen = undefined;
    this.end = Math.max(timeline.end, 1);
    this.labels = timeline.labels.map(({text, kernel}) => {
      const rank = ranks.get(kernel);
      return rank === undefined ? {text, kernel: undefined, colour: "transfer"} :
        {text, kernel: kernels[rank], colour: kernelColour(rank)};
    });
    /** @type {import("chart.js").Chart} */
    this.chart = new Chart(canvas, {
      type: "line",
      data: {datasets: []},
      options: {
        events: [],
        scales: {
          x: {
            type: "linear", position: "top", min: 0, max: this.end,
            ticks: {callback: timeTick, includeBounds: false, maxRotation: 0, maxTicksLimit: 10},
            // A fixed margin, or the rows would jump as the last label changes.
            afterFit: axis => { axis.paddingRight = 24; },
          },
          y: {
            type: "category", labels: this.rows.map(row => row.name), offset: true,
            grid: {display: false}, ticks: {autoSkip: false, crossAlign: "far"},
          },
        },
      },
      plugins: [{id: "slices", afterDraw: chart => this.draw(chart)}],
    });
    this.listen(canvas, select);
    this.listenToKeys(canvas, select);
  }

  /**
   * Other kernels fade.
   * @param {Kernel} kernel
   */
  choose(kernel) {
    this.chosen = kernel;
    this.chart.update();
  }

  /** @param {import("chart.js").Chart} chart */
  draw({ctx, chartArea, scales}) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
    ctx.clip();
    ctx.font = `600 11px ${Chart.defaults.font.family}`;
    ctx.textBaseline = "middle";
    this.rows.forEach((row, index) => {
      const middle = Math.round(scales.y.getPixelForValue(index));
      if (index > 0 && row.kind !== this.rows[index - 1].kind) {
        ctx.fillStyle = colourOf("rule");
        ctx.fillRect(chartArea.left, middle - rowHeight / 2, chartArea.width, 1);
      }
      this.drawRow(ctx, row, scales.x, middle);
    });
    ctx.restore();
  }

  /**
   * @param {CanvasRenderingContext2D} ctx @param {Row} row
   * @param {import("chart.js").Scale} x @param {number} middle
   */
  drawRow(ctx, {kind, slices}, x, middle) {
    const height = rowHeight - 4;
    const top = middle - height / 2;
    /** @param {number} time */
    const pixelOf = time => Math.round(Math.min(Math.max(
      x.left + x.width * (time - x.min) / (x.max - x.min), x.left), x.right));
    let drawnTo = 0;
    for (let index = firstEndingFrom(slices, x.min); index < slices.length; ++index) {
      const [start, length, label, count, busy, stalled] = slices[index];
      if (start > x.max) break;
      const left = Math.min(pixelOf(start), x.right - 1);
      const span = pixelOf(start + length) - left;
      if (span === 0 && left < drawnTo) continue;
      const width = span > 4 ? span - 1 : Math.max(span, 1);
      drawnTo = left + width;

      const {text, colour, kernel} = this.labels[label];
      const strength = kernel === undefined || kernel === this.chosen ? 1 : 0.45;
      const solid = kind === "unit" ? height * ratio(busy - stalled, length) : height;
      ctx.fillStyle = colourOf(colour);
      ctx.globalAlpha = 0.28 * strength;
      ctx.fillRect(left, top, width, height);
      ctx.globalAlpha = strength;
      ctx.fillRect(left, top + height - solid, width, solid);
      ctx.globalAlpha = 1;
      const hasName = kind !== "unit" && count === 1 && width > 24;
      if (hasName && ctx.measureText(text).width < width - 10) {
        ctx.fillStyle = "#fff";
        ctx.fillText(text, left + 5, middle + 0.5);
      }
    }
  }

  /**
   * Widens the interval shown by `factor` around `centre`, then moves it by `shift` of its width.
   * @param {number} factor @param {number} shift @param {number} [centre]
   */
  move(factor, shift, centre) {
    const {min, max} = this.chart.scales.x;
    const pivot = centre === undefined ? (min + max) / 2 : centre;
    const span = Math.min(Math.max((max - min) * factor, 100), this.end);
    const wanted = pivot - span * (pivot - min) / (max - min) + shift * span;
    const from = Math.min(Math.max(wanted, 0), this.end - span);
    const {scales = {}} = this.chart.options;
    Object.assign(scales.x || {}, {min: from, max: from + span});
    this.chart.update();
  }

  /** @param {MouseEvent} event */
  timeAt(event) {
    return Number(this.chart.scales.x.getValueForPixel(event.offsetX));
  }

  /** @param {MouseEvent} event */
  sliceAt(event) {
    const {x, y} = this.chart.scales;
    const row = this.rows[Number(y.getValueForPixel(event.offsetY))];
    if (row === undefined || event.offsetX < x.left) return undefined;
    const time = this.timeAt(event);
    const reach = 2 * (x.max - x.min) / x.width;
    const next = firstEndingFrom(row.slices, time);
    return [row.slices[next], row.slices[next - 1]].find(slice =>
      slice !== undefined && slice[0] - reach <= time && time <= slice[0] + slice[1] + reach);
  }

  /** @param {{clientX: number, clientY: number}} at @param {Slice | undefined} slice */
  describe(at, slice) {
    if (slice === undefined) {
      hideTip();
      return;
    }
    const [start, , label, count, busy, stalled, faults, bytes] = slice;
    const {text} = this.labels[label];
    showTip(at, count === 1 ? text : `${text} and ${counted(count - 1, "other", "others")}`, [
      ["Start", timeText(start)],
      ["Duration", timeText(busy)],
      stalled > 0 && ["Stalled", percentText(stalled, busy)],
      faults > 0 && ["Page faults", countText(faults)],
      bytes > 0 && ["Size", bytesText(bytes)],
    ]);
  }

  /** @param {HTMLCanvasElement} canvas @param {Select} select */
  listen(canvas, select) {
    let dragged = 0;
    canvas.addEventListener("mousedown", () => { dragged = 0; });
    canvas.addEventListener("mouseleave", hideTip);
    canvas.addEventListener("mousemove", event => {
      if (event.buttons === 1) {
        dragged += Math.abs(event.movementX);
        this.move(1, -event.movementX / this.chart.scales.x.width);
      }
      this.describe(event, this.sliceAt(event));
    });
    canvas.addEventListener("click", event => {
      const slice = this.sliceAt(event);
      const kernel = slice && this.labels[slice[2]].kernel;
      if (kernel && dragged < 4) select(kernel);
    });
    canvas.addEventListener("wheel", event => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.move(Math.exp(event.deltaY / 250), 0, this.timeAt(event));
    });
  }

  /** @param {HTMLCanvasElement} canvas @param {Select} select */
  listenToKeys(canvas, select) {
    let [row, index] = [0, -1];
    onArrows(canvas, (right, down) => {
      const [time] = this.rows[row].slices[index] || [0];
      row = clampIndex(row + down, this.rows.length);
      const {slices} = this.rows[row];
      index = clampIndex(down === 0 ? index + right : firstEndingFrom(slices, time), slices.length);
      const {x, y} = this.chart.scales;
      const {left, top} = canvas.getBoundingClientRect();
      const across = x.getPixelForValue(slices[index] ? slices[index][0] : 0);
      this.describe({clientX: left + Math.min(Math.max(across, x.left), x.right),
        clientY: top + y.getPixelForValue(row)}, slices[index]);
    });
    canvas.addEventListener("keydown", event => {
      const slice = this.rows[row].slices[index];
      const kernel = slice && this.labels[slice[2]].kernel;
      if (kernel && event.key === "Enter") select(kernel);
    });
    canvas.addEventListener("blur", hideTip);
  }
}

/** @param {Trace} trace @param {Select} select */
function showTimeline(trace, select) {
  const view = cleared("timeline");
  const {rows, hiddenRows} = trace.timeline;
  if (rows.length === 0) {
    fill(view, heading("Timeline", ""), emptyNote("No command ran."));
    return undefined;
  }
  const isMerged = rows.some(row => row.slices.some(([, , , count]) => count > 1));
  const note = make("p", "note",
    "A unit's slice is solid for its share of computing, and pale for stalls. ",
    trace.kernels.length > 1 && "The chosen kernel has the strongest colour. ",
    "Hold Ctrl and scroll to zoom; drag to move. ",
    trace.processes > 1 && "Processes are laid end to end. ",
    isMerged && "Short commands are merged with their neighbours. ",
    hiddenRows > 0 && `${counted(hiddenRows, "row", "rows")} of queues are left out. `,
    (isMerged || hiddenRows > 0) && "mppasim report --perfetto has them all.");
  const {frame, canvas} = chartFrame(rows.length * rowHeight + 30, "The timeline");
  fill(view, frame, note);

  const timeline = new TimelineChart(trace, canvas, select);
  /** @type {(name: string, sign: string, factor: number, shift: number) => HTMLElement} */
  const control = (name, sign, factor, shift) => {
    const element = button("", () => timeline.move(factor, shift), sign);
    element.title = name;
    element.setAttribute("aria-label", name);
    return element;
  };
  const kernels = trace.kernels.map(({name}, rank) => ({name, colour: kernelColour(rank)}));
  note.before(make("div", "note key",
    legend([...kernels, {name: "Other commands", colour: "transfer"}])));
  view.prepend(heading("Timeline", "",
    make("div", "buttons", control("Earlier", "←", 1, -0.4), control("Zoom out", "−", 2, 0),
      control("Zoom in", "+", 0.5, 0), control("Later", "→", 1, 0.4),
      control("The whole run", "Fit", Infinity, 0))));
  return timeline;
}
