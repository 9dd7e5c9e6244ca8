// A kernel's source, with each line's costs and advice.

const syntaxClasses = ["comment", "string", "directive", "keyword", "type", "number"];
/** A group for each of the classes. */
const syntax = new RegExp([
  /\/\/.*|\/\*[^]*?(?:\*\/|(?![^]))/,
  /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/,
  /^[ \t]*#[ \t]*\w+/,
  "\\b(?:(?:__)?(?:kernel|global|local|constant|private|read_only|write_only)|if|else|for|while|" +
    "do|switch|case|default|break|continue|return|const|volatile|restrict|static|inline|struct|" +
    "union|enum|typedef|sizeof|pipe)\\b",
  /\b(?:(?:u?(?:char|short|int|long)|half|float|double)\d*|void|bool|unsigned|signed|\w+_t)\b/,
  /\b\d[\w.]*/,
].map(part => `(${typeof part === "string" ? part : part.source})`).join("|"), "gm");

/**
 * Each line's pieces, coloured as OpenCL C.
 * @param {string[]} lines
 */
function highlighted(lines) {
  /** @type {Content[][]} */
  const pieces = [[]];
  lines.join("\n").split(syntax).forEach((text, index) => {
    // `split` gives the text before each match, and then the match's groups.
    const className = syntaxClasses[index % (syntaxClasses.length + 1) - 1];
    (text || "").split("\n").forEach((part, line) => {
      if (line > 0) pieces.push([]);
      if (part) pieces[pieces.length - 1].push(className ? make("span", className, part) : part);
    });
  });
  return pieces;
}

/** @param {Trace} trace @param {Place} place @returns {Source} */
function sourceOf(trace, place) {
  return trace.sources[place.source] || {name: "", lines: []};
}

/** @param {Place} place */
function idOfLine({source, line}) {
  return `line-${source}-${line}`;
}

/** @param {Kernel} kernel @param {Place} place @param {Content[]} code */
function sourceRow(kernel, place, code) {
  const cost = kernel.lines.find(each => idOfLine(each) === idOfLine(place));
  const figures = cost === undefined ? ["", "", "", ""] : [
    gauge(timeText(cost.compute), bar([[cost.compute, "computing"]], kernel.time)),
    gauge(timeText(cost.stalled), bar([[cost.stalled, "stalled"]], kernel.time)),
    gauge(countText(sum(cost.faults)), faultBar(cost.faults, sum(kernel.faults))),
    useText(cost),
  ];
  const row = make("tr", "", ...figures.map(figure => make("td", "", figure)),
    make("td", "line", place.line > 0 ? String(place.line) : "?"), make("td", "code", ...code));
  row.id = idOfLine(place);
  if (cost !== undefined) {
    row.style.setProperty("--heat", String(ratio(cost.stalled + cost.compute, kernel.time)));
    addTip(row, [`Source line ${place.line}`, ...cost.buffers].join(", "), () => factsOf(cost));
  }
  return row;
}

/** @param {string} className @param {Node} content */
function rowBesideCode(className, content) {
  const margin = make("td", "");
  margin.colSpan = 4;
  return make("tr", className, margin, make("td", "line"), make("td", "", content));
}

/** @param {Loop} loop @param {boolean} isOpen */
function loopRemark({cyclesPerTurn, limit, compute, schedule}, isOpen) {
  const rows = schedule.map((cells, index) =>
    make("tr", "", ...cells.map(cell => make(index === 0 ? "th" : "td", "", cell))));
  const remark = make("details", "",
    make("summary", "", make("b", "", `${Number(cyclesPerTurn.toFixed(1))} cycles a turn`),
      ` limited by ${limit}; ${timeText(compute)} in all`),
    rows.length === 0 ? make("p", "", "Its schedule is too long to show.") :
      make("div", "schedule", make("table", "", ...rows)));
  remark.open = isOpen;
  return rowBesideCode("remark loop", remark);
}

/**
 * The numbers of the lines to show, in runs. Those far from every mark are folded.
 * @param {number} lineCount @param {number[]} marks
 */
function foldedRuns(lineCount, marks) {
  const reach = 7;
  const shortestFold = 6;
  const near = new Set(marks.flatMap(mark =>
    Array.from({length: 2 * reach + 1}, (_, step) => mark - reach + step)));
  const numbers = new Set([...marks, ...Array.from({length: lineCount}, (_, index) => index + 1)]);
  /** @type {{isFar: boolean, lines: number[]}[]} */
  const runs = [];
  for (const line of [...numbers].sort((a, b) => a - b)) {
    const isFar = !near.has(line);
    if (runs.length === 0 || runs[runs.length - 1].isFar !== isFar) runs.push({isFar, lines: []});
    runs[runs.length - 1].lines.push(line);
  }
  return runs.map(({isFar, lines}) => ({isFolded: isFar && lines.length >= shortestFold, lines}));
}

/** @param {Trace} trace @param {Kernel} kernel @param {number} source */
function sourceRows(trace, kernel, source) {
  const {name, lines: texts} = sourceOf(trace, {source, line: 0});
  const code = texts.length > 0 ? highlighted(texts) : [];
  const advice = trace.advice.filter(each => each.kernel === kernel.id && each.source === source);
  const marks = [kernel, ...kernel.lines, ...kernel.loops, ...advice]
    .filter(place => place.source === source).map(place => place.line);

  /** @param {number[]} lines */
  function rowsOf(lines) {
    const rows = document.createDocumentFragment();
    for (const line of lines) {
      rows.append(sourceRow(kernel, {source, line}, code[line - 1] || []));
      for (const loop of kernel.loops.filter(each => idOfLine(each) === idOfLine({source, line})))
        rows.append(loopRemark(loop, loop === kernel.loops[0]));
      for (const piece of advice.filter(each => each.line === line))
        rows.append(rowBesideCode("remark", make("details", "",
          make("summary", "", make("b", "", piece.title), ` ${timeText(piece.atStake)} at stake`),
          make("p", "", piece.evidence), make("p", "", piece.cure))));
    }
    return rows;
  }
  return make("tbody", "",
    rowBesideCode("file", make("span", "", name,
      texts.length === 0 && " (the trace doesn't hold its text)")),
    ...foldedRuns(texts.length, marks).map(({isFolded, lines}) => {
      if (!isFolded) return rowsOf(lines);
      /** @type {HTMLElement} */
      const fold = rowBesideCode("fold", button("", () => {
        fold.replaceWith(rowsOf(lines));
        focusFirstIn(byId(idOfLine({source, line: lines[0]})));
      }, `Show source lines ${lines[0]}–${lines[lines.length - 1]}`));
      return fold;
    }));
}

/** @param {Trace} trace @param {Kernel} kernel */
function showSource(trace, kernel) {
  const sources = new Set([...kernel.lines, kernel].map(place => place.source));
  const head = make("tr", "", make("th", "gauged", "Computing"), make("th", "gauged", "Stalled"),
    make("th", "gauged", worded("Page faults")), make("th", "", "Used / fetched"),
    make("th", ""), make("th", ""));
  fill(byId("source"), heading("Source", make("code", "", kernel.name), legend(faultKinds)),
    make("div", "wide", make("table", "listing", make("thead", "", head),
      ...[...sources].map(source => sourceRows(trace, kernel, source)))));
}
