// The address holds the chosen kernel and a place on the page, as in "#kernel=fir&at=timeline".

/** @param {Kernel[]} kernels @param {Kernel} kernel */
function keyOfKernel(kernels, kernel) {
  const first = kernels.find(each => each.name === kernel.name);
  return kernel === first ? kernel.name : `${kernel.name}~${kernel.id}`;
}

/** @param {Kernel[]} kernels @param {Kernel | undefined} kernel @param {string} [at] An id. */
function addressOf(kernels, kernel, at) {
  const fields = new URLSearchParams();
  if (kernel) fields.set("kernel", keyOfKernel(kernels, kernel));
  if (at) fields.set("at", at);
  return `#${fields}`;
}

/** @param {Kernel[]} kernels */
function readAddress(kernels) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const kernel = kernels.find(each => keyOfKernel(kernels, each) === fields.get("kernel"));
  return {kernel: kernel || kernels[0], at: fields.get("at")};
}

/**
 * Scrolls to a section or a source line, and gives it the focus.
 * @param {string} id
 */
function jumpTo(id) {
  for (const row of document.querySelectorAll(".revealed")) row.classList.remove("revealed");
  const target = document.getElementById(id);
  if (target === null) return;
  const isLine = target.tagName === "TR";
  target.classList.toggle("revealed", isLine);
  if (!target.hasAttribute("tabindex")) target.tabIndex = -1;
  target.scrollIntoView({block: isLine ? "center" : "start"});
  target.focus({preventScroll: true});
}

/**
 * Views above change their height with the kernel. The one in use stays where it is on the screen.
 * @param {Element | undefined} anchor @param {() => void} change
 */
function keepingInPlace(anchor, change) {
  const topOf = () => anchor ? anchor.getBoundingClientRect().top + scrollY : 0;
  const onScreen = topOf() - scrollY;
  change();
  const wanted = topOf() - onScreen;
  document.body.style.minHeight = `${wanted + innerHeight}px`;
  scrollTo(scrollX, wanted);
}

function sectionsInView() {
  return [...document.querySelectorAll("section")].filter(section =>
    section.getBoundingClientRect().bottom > innerHeight / 4);
}

/** Marks the link to the section that is at the top of the window. */
function markCurrentSection() {
  const links = [...document.querySelectorAll("a")];
  const isAtEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 2;
  const passed = links.filter((link, index) => index === 0 || isAtEnd ||
    (scrollY > 0 && byId(link.dataset.at || "").getBoundingClientRect().top < innerHeight / 4));
  for (const link of links) link.classList.toggle("current", link === passed[passed.length - 1]);
}
