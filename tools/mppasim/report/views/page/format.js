// Figures as people read them.

/** For a device with caches in place of pages, the words that it has instead. */
const otherWords = /** @type {Map<string, string>} */ (new Map());

/** @param {string} text Never a user's. */
function worded(text) {
  return text.replace(/\b(?:page faults|pages?|faults?)\b/gi, word => {
    const other = otherWords.get(word.toLowerCase()) || word;
    return /^[A-Z]/.test(word) ? other[0].toUpperCase() + other.slice(1) : other;
  });
}

/** @param {number[]} values */
function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** @param {number[]} values */
function greatest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** @param {number} part @param {number} whole */
function ratio(part, whole) {
  return whole === 0 ? 0 : part / whole;
}

/**
 * With three digits, in the largest unit that keeps the number at 1 or above.
 * @param {number} amount @param {number} step @param {string[]} units
 */
function withUnit(amount, step, units) {
  let value = amount;
  let unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.length; ++unit) value /= step;
  return value.toFixed(unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2) + units[unit];
}

const timeUnits = [" ns", " µs", " ms", " s"];

/** @param {number} ns */
function timeText(ns) {
  return withUnit(ns, 1000, timeUnits);
}

/** @param {number} bytes */
function bytesText(bytes) {
  return roundText(withUnit(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]));
}

/** @param {number} count */
function shortCount(count) {
  return roundText(withUnit(count, 1000, ["", "k", "M", "G", "T"]));
}

/**
 * "8.00 KiB" becomes "8 KiB".
 * @param {string} text
 */
function roundText(text) {
  return text.replace(/\.0+(?!\d)/, "");
}

/** @param {number} count */
function countText(count) {
  return Math.round(count).toLocaleString("en-US");
}

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many) {
  return `${countText(count)} ${count === 1 ? one : many}`;
}

/** @param {number} part @param {number} whole */
function percentText(part, whole) {
  const percent = 100 * ratio(part, whole);
  return percent > 0 && percent < 1 ? "<1%" : `${percent.toFixed(0)}%`;
}

/**
 * Bytes used for each byte fetched.
 * @param {{bytesUsed: number, bytesFetched: number}} cost
 */
function useText({bytesUsed, bytesFetched}) {
  const use = ratio(bytesUsed, bytesFetched);
  return bytesFetched === 0 ? "–" : use >= 10 ? countText(use) : use.toPrecision(2);
}

/**
 * With as many digits as tell a tick from its neighbours.
 * @param {number | string} ns @param {number} _index @param {{value: number}[]} ticks
 */
function timeTick(ns, _index, ticks) {
  const last = Math.max(ticks[ticks.length - 1].value, 1);
  const unit = Math.min(Math.floor(Math.log10(last) / 3), timeUnits.length - 1);
  const step = ticks.length > 1 ? ticks[1].value - ticks[0].value : last;
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
  return Number(ns) === 0 ? "0" : (Number(ns) / 1000 ** unit).toFixed(decimals) + timeUnits[unit];
}
