// Lengths in an image: their units, and the scale bar.

import { el } from "./dom.js";
import { rounded } from "./format.js";

/** @import {ImageAxis} from "./api.js" */
/** @import {Camera} from "./camera.js" */

/** @type {[unit: string, symbol: string, meters?: number][]} */
const UNITS = [
  ["picometer", "pm", 1e-12],
  ["angstrom", "Å", 1e-10],
  ["nanometer", "nm", 1e-9],
  ["micrometer", "µm", 1e-6],
  ["millimeter", "mm", 1e-3],
  ["centimeter", "cm", 1e-2],
  ["meter", "m", 1],
  ["kilometer", "km", 1e3],
  ["microsecond", "µs"],
  ["millisecond", "ms"],
  ["second", "s"],
  ["minute", "min"],
  ["hour", "h"],
];

/** @param {string} unit */
const find = (unit) => UNITS.find(([name]) => name === unit);

/** @param {string} unit */
export const symbolOf = (unit) => find(unit)?.[1] ?? unit;

/**
 * Returns how many times higher than wide a pixel is, or 1 if that cannot be told.
 * @type {(x: ImageAxis, y: ImageAxis) => number}
 */
export function aspectOf(x, y) {
  const aspect = Math.abs(y.step / x.step) * (x.unit === y.unit ? 1 : (find(y.unit)?.[2] ?? NaN) / (find(x.unit)?.[2] ?? NaN));
  return aspect > 1e-3 && aspect < 1e3 ? aspect : 1;
}

/** The longest bar, in pixels of the screen. */
const LONGEST = 140;

export class ScaleBar {
  element = el("div", { className: "scalebar" });
  #axis;

  /** @param {ImageAxis} axis The one across the picture. */
  constructor(axis) {
    this.#axis = axis;
  }

  /** @param {Camera} camera */
  show(camera) {
    const { left, top, width, height } = camera.box;
    const { unit, step } = this.#axis;
    // Metric lengths go in steps of a thousand, and a scale without a unit says nothing.
    const meters = find(unit)?.[2];
    const perPixel = (unit && step ? Math.abs(step) * (meters ?? 1) : 1) / camera.scale(0);
    const most = perPixel * Math.max(1, Math.min(LONGEST, width / 2));
    const power = 10 ** Math.floor(Math.log10(most));
    const length = power * ([5, 2].find((factor) => factor * power <= most) ?? 1);
    const thousands = UNITS.filter(([, , size]) => size && Math.round(Math.log10(size)) % 3 === 0);
    const [, symbol, size = 1] = !unit || !step ? ["", "px"] : !meters ? ["", symbolOf(unit)] : (thousands.findLast(([, , each = 1]) => each <= 1.5 * length) ?? thousands[0]);
    this.element.textContent = `${rounded(length / size, length / size)} ${symbol}`;
    Object.assign(this.element.style, { width: `${length / perPixel}px`, left: `${left + 12}px`, top: `${top + height - 12}px` });
  }
}
