// Puts the views on the page, and keeps them on the same kernel.

/** @param {Trace} trace */
function showTrace(trace) {
  const {kernels} = trace;
  /** @type {Kernel | undefined} */
  let shown;
  /** @type {TimelineChart | undefined} */
  let timeline;
  /** @type {Element | null} */
  let sectionInUse = null;

  /** @param {Kernel} kernel */
  function show(kernel) {
    shown = kernel;
    markChosenKernel(kernel);
    showAdvice(trace, kernel, select);
    showBound(kernel);
    showRoofline(trace, kernel);
    showSource(trace, kernel);
    showPeMap(kernel);
    showWhatIf(kernel);
    showPages(kernel);
    if (timeline) timeline.choose(kernel);
  }

  function followAddress() {
    const {kernel, at} = readAddress(kernels);
    const anchor = shown && (sectionInUse || sectionsInView()[0]);
    if (kernel !== shown) keepingInPlace(anchor, () => show(kernel));
    for (const link of document.querySelectorAll("a"))
      link.href = addressOf(kernels, kernel, link.dataset.at);
    if (at) jumpTo(at);
    sectionInUse = null;
  }

  /** @type {Select} */
  function select(kernel, at) {
    const address = addressOf(kernels, kernel, at);
    if (address !== location.hash) history.pushState(null, "", address);
    followAddress();
  }

  function drawCharts() {
    knownColours.clear();
    styleCharts();
    timeline = showTimeline(trace, select);
    if (shown) show(shown);
  }

  for (const [word, other] of Object.entries(trace.words)) otherWords.set(word, other);
  for (const link of document.querySelectorAll("a")) link.text = worded(link.text);
  document.title = `mppasim: ${trace.command}`;
  fill(byId("writer"), `Traced by ${trace.writer}`);
  showKernelList(kernels, select);
  showOverview(trace, select);
  drawCharts();
  followAddress();
  for (const type of ["click", "keydown"])
    addEventListener(type, ({target}) => {
      sectionInUse = target instanceof Element ? target.closest("section") : null;
    }, {capture: true});
  addEventListener("popstate", followAddress);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
  addEventListener("scroll", markCurrentSection);
  markCurrentSection();
}

showTrace(JSON.parse(byId("trace").textContent || ""));
