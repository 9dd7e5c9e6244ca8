// Puts the views on the page, and keeps them on the same kernel.

/** Marks the link to the section that is at the top of the window. */
function markCurrentSection() {
  const links = [...document.querySelectorAll("a")];
  const isAtEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
  const passed = links.filter((link, index) => index === 0 || isAtEnd ||
    (scrollY > 0 && byId(link.hash.slice(1)).getBoundingClientRect().top < innerHeight / 4));
  for (const link of links) link.classList.toggle("current", link === passed[passed.length - 1]);
}

/** @param {Trace} trace */
function showTrace(trace) {
  let [selected] = trace.kernels;

  /** @param {Kernel} kernel @param {Place} [place] */
  function select(kernel, place) {
    selected = kernel;
    for (const entry of document.querySelectorAll("[data-kernel]"))
      entry.classList.toggle("current", entry.getAttribute("data-kernel") === String(kernel.id));
    showSource(trace, kernel);
    showPeMap(kernel);
    showWhatIf(kernel);
    showPages(kernel);
    if (place) revealLine(place);
  }

  function drawCharts() {
    knownColours.clear();
    styleCharts();
    showTimeline(trace, select);
    if (selected) select(selected);
  }

  for (const [word, other] of Object.entries(trace.words)) otherWords.set(word, other);
  for (const link of document.querySelectorAll("a")) link.text = worded(link.text);
  document.title = `mppasim: ${trace.command}`;
  fill(byId("writer"), `Traced by ${trace.writer}`);
  showKernelList(trace.kernels, select);
  showOverview(trace, select);
  showAdvice(trace, select);
  drawCharts();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
  addEventListener("scroll", markCurrentSection);
  markCurrentSection();
}

showTrace(JSON.parse(byId("trace").textContent || ""));
