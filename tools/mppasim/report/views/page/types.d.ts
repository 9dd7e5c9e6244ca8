// What page.cpp puts into the page. Times are simulated nanoseconds.

declare const Chart: typeof import("chart.js").Chart;

interface Device {
  name: string;
  units: number;
  pes: number;
  clockMhz: number;
  pageSize: number;
  pagesPerPe: number;
  /** Floating-point operations a second. */
  peak: number;
  ddrBandwidth: number;
}

interface Place {
  source: number;
  line: number;
}

interface Cost {
  compute?: number;
  copyWait?: number;
  stalled: number;
  /** By the index of their kind in `faultKinds`. */
  faults: number[];
  writeBacks: number;
  prefetches: number;
  atomics: number;
  bytesUsed: number;
  bytesFetched: number;
  bytesCopied: number;
}

interface Line extends Place, Cost {
  compute: number;
  buffers: string[];
}

interface Loop extends Place {
  compute: number;
  cyclesPerTurn: number;
  limit: string;
  /** A table, with its heading. */
  schedule: string[][];
}

interface KernelBuffer extends Cost {
  name: string;
  size: number;
  sample: [time: number, page: number, kind: number, line: number][];
}

type Pe = [
  unit: number, pe: number, faults: number, writeBacks: number, prefetches: number,
  stallCycles: number
];

interface WhatIf {
  pageSize: number;
  pagesPerPe: number;
  faults: number;
  /** An older trace has none. */
  time: number | null;
}

interface Kernel extends Place, Cost {
  id: number;
  name: string;
  device: Device;
  launches: number;
  time: number;
  options: string;
  boards: number;
  /** With `stalled`, these three add up to `time`. */
  launching: number;
  compute: number;
  imbalance: number;
  /** A part of `stalled`. */
  ddrWait: number;
  bound: string;
  boundReason: string;
  whyNoAdvice: string;
  floatOperations: number;
  peakShare: number;
  bytesMoved: number;
  mix: [kind: string, count: number][];
  /** The longest first. */
  loops: Loop[];
  lines: Line[];
  buffers: KernelBuffer[];
  pes: Pe[];
  units: [unit: number, cycles: number, computing: number][];
  whatIf: WhatIf[];
  isWhatIfExact: boolean;
}

interface Advice extends Place {
  /** 0 if it is about no kernel. */
  kernel: number;
  title: string;
  evidence: string;
  cure: string;
  atStake: number;
  basis: string;
  otherLines: number[];
}

/** `count` commands, which take `busy` of the `length`. */
type Slice = [
  start: number, length: number, label: number, count: number, busy: number, stalled: number,
  faults: number, bytes: number
];

interface Row {
  name: string;
  kind: "queue" | "link" | "unit" | "ddr";
  slices: Slice[];
}

interface Source {
  name: string;
  lines: string[];
}

interface Trace {
  command: string;
  writer: string;
  processes: number;
  device: Device;
  words: Record<string, string>;
  caveats: string[];
  sources: Record<number, Source>;
  /** The longest first. */
  kernels: Kernel[];
  advice: Advice[];
  findings: {kind: string, kernel: string, line: number, message: string}[];
  timeline: {end: number, hiddenRows: number, labels: {text: string, kernel: number}[], rows: Row[]};
}

/** Text is never read as markup. `false` stands for nothing. */
type Content = Node | string | false;

/** Shows a kernel in all views, and jumps to the element with the id `at`. */
type Select = (kernel: Kernel, at?: string) => void;
