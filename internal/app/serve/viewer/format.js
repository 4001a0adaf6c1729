// Numbers and names as people read them.

/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.max(low, Math.min(x, high));

/** @param {string} path */
export const nameOf = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @type {(path: string, member: string) => string} */
export const below = (path, member) => (path ? `${path}/${member}` : member);

/** @param {number[]} shape */
export const shapeText = (shape) => (shape.length ? shape.join(" × ") : "scalar");

/** @param {number[]} numbers */
export const product = (numbers) => numbers.reduce((a, b) => a * b, 1);

/** @type {(n: number, noun: string) => string} */
export const counted = (n, noun) => `${n < 1e15 ? n.toLocaleString("en") : n.toPrecision(2)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function sizeText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, units.length - 1);
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${units[power]}`;
}

/**
 * Writes x with enough digits to tell apart numbers that are `gap` apart.
 * @type {(x: number, gap: number) => string}
 */
export function rounded(x, gap) {
  const digits = gap > 0 ? Math.floor(Math.log10(Math.abs(x))) - Math.floor(Math.log10(gap)) + 1 : 7;
  const near = Number(x.toPrecision(clamp(digits, 1, 17)));
  return near !== 0 && (Math.abs(near) >= 1e9 || Math.abs(near) < 1e-4) ? near.toExponential() : String(near);
}

/**
 * Writes one end of a range of colours.
 * @type {(range: number[], i: number) => string}
 */
export const endText = (range, i) => rounded(range[i], Number.isInteger(range[i]) ? Math.min(1, range[1] - range[0]) : (range[1] - range[0]) / 1000);

/**
 * Writes the shortest text that reads back as the same float32.
 * @param {number} x
 */
export function float32Text(x) {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(x.toPrecision(digits))) !== x) digits++;
  return String(Number(x.toPrecision(digits)));
}

/**
 * Leaves out the end of an ISO 8601 time as far as that is zero.
 * @param {string} text
 */
export const dateText = (text) => text.replace(/(T\d\d:\d\d:\d\d)\.0+$/, "$1").replace(/(T\d\d:\d\d):00$/, "$1").replace(/T00(:00)?$/, "").replace(/(?<=\d)T/, " ");

/**
 * Returns round numbers from low to high, at least `gap` apart.
 * @type {(low: number, high: number, gap: number) => {values: number[], step: number}}
 */
export function ticks(low, high, gap) {
  const power = 10 ** Math.floor(Math.log10(gap));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= gap) ?? 10);
  const first = Math.ceil(low / step);
  const length = clamp(Math.floor(high / step) - first + 1, 0, 100) || 0;
  return { values: Array.from({ length }, (_, i) => (first + i) * step), step };
}

/**
 * Returns where x lies between low and high, from 0 to 1. It works in halves, since the whole width can overflow.
 * @type {(x: number, low: number, high: number) => number}
 */
export const share = (x, low, high) => (x < low ? 0 : x > high ? 1 : high / 2 > low / 2 ? (x / 2 - low / 2) / (high / 2 - low / 2) : 0.5);

/** @param {number} n */
export const ordinal = (n) => n + ((Math.floor(n / 10) % 10 !== 1 && ["", "st", "nd", "rd"][n % 10]) || "th");
