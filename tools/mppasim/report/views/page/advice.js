// The advice for the chosen kernel, or for all.

/** @param {Trace} trace @param {Advice} advice @param {Select} select */
function adviceCard(trace, advice, select) {
  const kernel = trace.kernels.find(each => each.id === advice.kernel);
  const {name, lines} = sourceOf(trace, advice);
  const others = advice.otherLines.length > 0 ? ` (also ${advice.otherLines.join(", ")})` : "";
  return make("article", "",
    make("div", "stake", make("b", "", timeText(advice.atStake)), `at stake, by ${advice.basis}`),
    make("div", "",
      make("h3", "", advice.title),
      kernel !== undefined && button("place", () => select(kernel, idOfLine(advice)),
        make("span", "", `${name}:${advice.line}${others} in ${kernel.name}`),
        make("code", "", ...highlighted([(lines[advice.line - 1] || "").trim()])[0])),
      make("p", "", advice.evidence)),
    make("div", "cure", make("h4", "", "What to change"), advice.cure));
}

/** @param {Trace} trace @param {Kernel} kernel @param {Select} select */
function showAdvice(trace, kernel, select) {
  const body = make("div", "");
  /** @param {Advice[]} pieces */
  function show(pieces) {
    const list = make("div", "");
    const more = showFirst(list, pieces, 3, advice => adviceCard(trace, advice, select));
    fill(body, pieces.length === 0 ? make("p", "empty", kernel.whyNoAdvice) : list, more);
  }
  const own = trace.advice.filter(advice => advice.kernel === kernel.id || advice.kernel === 0);
  const choice = switcher([
    ["This kernel", () => show(own)],
    [`All (${trace.advice.length})`, () => show(trace.advice)],
  ]);
  fill(byId("advice"),
    heading("Advice", make("code", "", kernel.name), trace.kernels.length > 1 && choice), body);
}
