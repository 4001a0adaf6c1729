// Where the elements of a plane lie on the screen. Index 0 is x and index 1 is y throughout.

import { clamp } from "./format.js";

const MAX_ZOOM = 96;

export class Camera {
  /** The corner and the size of the area to draw in. */
  origin = [0, 0];
  size = [1, 1];

  /** Whether positions grow to the left, and upwards. */
  reversed = [false, false];

  /** The width and the height of an element. */
  aspect = [1, 1];

  /**
   * The x and y in the middle, and the pixels for each element. Without one the whole plane shows.
   * @type {number[] | undefined}
   */
  view;

  /** @param {number[]} lengths */
  constructor(lengths) {
    this.lengths = lengths;

    // A thin plane is stretched to fill the area, and becomes square as one zooms in.
    this.stretch = lengths[1] === 1 || Math.max(...lengths) > 8 * Math.min(...lengths);
  }

  /** @param {number} k */
  #fit = (k) => this.size[k] / this.lengths[k] / this.aspect[k];

  get #widest() {
    return Math.min(this.#fit(0), this.#fit(1));
  }

  get #zoom() {
    return Math.max(this.#widest, Math.min(this.view?.[2] ?? 0, MAX_ZOOM));
  }

  /**
   * Returns the pixels for each element.
   * @param {number} k
   */
  scale(k) {
    return this.aspect[k] * (this.stretch ? Math.max(this.#fit(k), this.#zoom) : this.#zoom);
  }

  /** @param {number} k */
  #centred(k) {
    const half = Math.min(this.size[k] / this.scale(k), this.lengths[k]) / 2;
    return clamp(this.view?.[k] ?? 0, half, this.lengths[k] - half);
  }

  /** The pixel in the middle of the area. */
  get middle() {
    return this.size.map((size, k) => this.origin[k] + size / 2);
  }

  /** @param {number} k */
  #signed = (k) => (this.reversed[k] ? -this.scale(k) : this.scale(k));

  /** @type {(k: number, position: number) => number} */
  toScreen = (k, position) => this.origin[k] + this.size[k] / 2 + (position - this.#centred(k)) * this.#signed(k);

  /** @type {(k: number, pixel: number) => number} */
  toPlane = (k, pixel) => this.#centred(k) + (pixel - this.origin[k] - this.size[k] / 2) / this.#signed(k);

  /**
   * Returns the first position in view, and the one after the last.
   * @param {number} k
   */
  span(k) {
    const half = this.size[k] / this.scale(k) / 2;
    return [Math.max(0, this.#centred(k) - half), Math.min(this.lengths[k], this.#centred(k) + half)];
  }

  /** The left, top, width and height of what shows of the plane. */
  get box() {
    const [[left, right], [top, bottom]] = [0, 1].map((k) => this.span(k).map((at) => this.toScreen(k, at)).sort((a, b) => a - b));
    return { left, top, width: right - left, height: bottom - top };
  }

  /**
   * Returns the positions in view that are whole steps from `through`. They stay the same ones while the view pans.
   * @type {(k: number, step: number, through: number) => {start: number, count: number, step: number}}
   */
  samples = (k, step, through) => {
    const [from, to] = this.span(k);
    const least = through % step;
    const start = least + step * Math.max(0, Math.floor((from - least) / step));
    return { start, count: Math.max(1, Math.ceil((to - start) / step)), step };
  };

  /** @param {number[]} pixels */
  pan(pixels) {
    if (this.view) this.view = [...pixels.map((by, k) => this.#centred(k) - by / this.#signed(k)), this.#zoom];
  }

  /**
   * Zooms about a pixel, whose element stays where it is.
   * @param {number} factor
   * @param {number[]} pixel
   */
  zoom(factor, pixel = this.middle) {
    const anchor = pixel.map((at, k) => this.toPlane(k, at));
    this.view = [...anchor, this.#zoom * factor];
    this.view = [...anchor.map((at, k) => at - (pixel[k] - this.origin[k] - this.size[k] / 2) / this.#signed(k)), this.#zoom];
    if (this.#zoom <= this.#widest) this.view = undefined;
  }

  /**
   * Fills the area with a part of the plane.
   * @param {number[]} start
   * @param {number[]} count
   */
  focus(start, count) {
    const zooms = count.map((n, k) => (n < this.lengths[k] ? this.size[k] / n : 0));
    this.view = zooms.some(Boolean) ? [...start.map((at, k) => at + count[k] / 2), Math.max(...zooms)] : undefined;
  }
}
