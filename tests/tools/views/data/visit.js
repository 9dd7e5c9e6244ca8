// Uses the page as a reader would, and prints what it shows as JSON.

/** @type {string[]} */
const errors = [];
addEventListener("error", event => errors.push(event.message));

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} selector */
function texts(selector) {
  return all(selector).map(element => element.textContent);
}

/** @param {string} selector @param {string} text */
function press(selector, text) {
  all(selector).filter(element => element.textContent === text)[0].click();
}

/** @param {string} selector */
function chartIn(selector) {
  const canvas = /** @type {HTMLCanvasElement} */ (all(`${selector} canvas`)[0]);
  return /** @type {import("chart.js").Chart} */ (Chart.getChart(canvas));
}

/** @param {HTMLElement} element @param {number} x @param {number} y */
function tipAt(element, x, y) {
  const {left, top} = element.getBoundingClientRect();
  element.dispatchEvent(new MouseEvent("mousemove", {clientX: left + x, clientY: top + y}));
  return texts("#tip > *");
}

function read() {
  const scrolledAtFirst = scrollY;
  press("#kernel-list .name", "cycle");
  for (const control of all(".fold button, .more")) control.click();
  press("#what-if button", "Faults");
  const {canvas, scales} = chartIn("#timeline");
  const lastCommand = tipAt(canvas, scales.x.right - 2, scales.y.getPixelForValue(0));
  const whole = scales.x.max;
  press("#timeline button", "+");
  return {
    scrolledAtFirst,
    kernels: texts(".kernels td.name"),
    advice: texts("#advice .place > span"),
    source: texts(".listing .code").join("\n"),
    hotLine: texts(".listing tr[id$='-8'] td"),
    cells: all(".pe").length,
    idleCells: all(".pe.idle").length,
    firstPe: tipAt(all(".pe")[0], 1, 1),
    rows: scales.y.getLabels(),
    lastCommand,
    zoom: whole / (scales.x.max - scales.x.min),
    whatIf: chartIn("#what-if").data.datasets.flatMap(({data}) => data),
    dots: chartIn("#pages").data.datasets.map(({data}) => data.length),
    images: all("img").length,
    requests: performance.getEntriesByType("resource").length,
  };
}

function readLoop() {
  return {summary: texts(".loop summary")[0], slots: texts(".schedule th"),
    parts: texts("#bound .name")};
}

function navigate() {
  /** @param {string} view */
  const subject = view => texts(`#${view} .subject`)[0];
  const {activeElement} = document;
  const opened = {kernel: subject("source"), advice: subject("advice"),
    focus: activeElement && activeElement.id};
  const [firstHash, entries] = [location.hash, history.length];

  // The second command on the queue is the other kernel.
  const {canvas} = chartIn("#timeline");
  canvas.scrollIntoView({block: "center"});
  const top = canvas.getBoundingClientRect().top;
  for (const key of ["ArrowRight", "ArrowRight", "Enter"])
    canvas.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const tipByKeyboard = texts("#tip > *");
  const chosen = {hash: location.hash, advice: subject("advice"),
    newEntries: history.length - entries, jump: canvas.getBoundingClientRect().top - top};

  // What Back does, but at once.
  history.replaceState(null, "", firstHash);
  dispatchEvent(new PopStateEvent("popstate"));
  return {
    opened, chosen, tipByKeyboard,
    back: subject("source"),
    zoomNames: all("#timeline .buttons button").map(each => each.getAttribute("aria-label")),
    hiddenLinks: all("nav a").filter(link => link.offsetParent === null).length,
    cutOff: all(".wide, .card").filter(box => box.scrollWidth > box.clientWidth + 1)
      .map(box => box.id || box.className),
  };
}

/** @param {() => object} tour */
function startTour(tour) {
  addEventListener("load", () => {
    const seen = {errors};
    try {
      Object.assign(seen, tour());
    } catch (error) {
      errors.push(String(error));
    }
    const text = JSON.stringify(seen).replace(/[<>&]/g,
      letter => `\\u00${letter.charCodeAt(0).toString(16)}`);
    // Chromium prints the document, and Firefox what goes to `dump`.
    const marked = ["SEEN", text, "SEEN"].join(":");
    document.body.textContent = marked;
    const {dump} = /** @type {{dump?: (text: string) => void}} */ (window);
    if (dump) dump(`${marked}\n`);
  });
}
