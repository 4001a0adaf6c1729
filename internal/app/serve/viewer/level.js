// One level of an image or of a label image: where its pixels lie, and how it is cut into tiles.
// Positions are those of the image's finest level, unless they are called own. Index 0 is x and index 1 is y.

import { clamp, product } from "./format.js";

/** @import {Cost, Level as Described, Region} from "./api.js" */

/**
 * @typedef {object} Patch Where a tile lies.
 * @property {Level} level
 * @property {Region} region
 * @property {number[][]} edges Along x and y, its start and its end.
 */

/** A tile has about so many values along each side, and never more than twice that. */
const SIDE = 512;

/** What a tile may take to read, unless it lies in one chunk. */
const QUICK = { chunks: 512, bytes: 32 * 2 ** 20 };

/** @type {(cost: Cost, limit: Cost) => boolean} */
export const within = (cost, limit) => cost.chunks <= limit.chunks && cost.bytes <= limit.bytes;

export class Level {
  #described;

  /**
   * @param {Described} described
   * @param {number[]} plane The image's axes along x and y.
   */
  constructor(described, plane) {
    this.#described = described;
    this.path = described.path;
    /** Its own axes along x and y. */
    this.axes = plane.map((axis) => described.axes.indexOf(axis));
    /** The size of a pixel. */
    this.size = this.axes.map((axis) => described.size[axis]);
  }

  /**
   * Returns the own position that shows a position of the image. It may lie outside the level.
   * An axis of length 1 goes with every position, unless it is one of the plane.
   * @param {number[]} at
   */
  locate(at) {
    const { axes, shape, origin, size } = this.#described;
    return axes.map((from, axis) => (from < 0 || (shape[axis] === 1 && !this.axes.includes(axis)) ? 0 : Math.floor((at[from] + 0.5 - origin[axis]) / size[axis])));
  }

  /**
   * Reports whether the level has an own position.
   * @param {number[]} own
   */
  has(own) {
    return own.every((position, axis) => position >= 0 && position < this.#described.shape[axis]);
  }

  /**
   * Returns the own start of the plane that shows a position, if the level has it: halving an odd length may drop the last.
   * @param {number[]} at
   */
  planeAt(at) {
    const start = this.locate(at).map((position, axis) => (this.axes.includes(axis) ? 0 : position));
    return this.has(start) ? start : undefined;
  }

  /**
   * Returns how many planes of one of the image's axes a chunk holds.
   * @param {number} axis
   */
  depth(axis) {
    return (axis >= 0 && this.#described.chunks[this.#described.axes.indexOf(axis)]) || 1;
  }

  /**
   * Returns the own positions that lie between two of the image, as the first and the one after the last.
   * @type {(k: number, span: number[]) => number[]}
   */
  #cover = (k, [from, to]) => {
    const { shape, origin } = this.#described;
    const own = [from, to].map((position) => (position - origin[this.axes[k]]) / this.size[k]);
    return [Math.floor(own[0]), Math.ceil(own[1])].map((position) => clamp(position, 0, shape[this.axes[k]]));
  };

  /**
   * Returns how far apart the chunks lie that are read for every step-th pixel.
   * @param {number[]} steps
   */
  #strides(steps) {
    return this.axes.map((axis, k) => Math.max(this.#described.chunks[axis], steps[k]));
  }

  /** @type {(counts: number[]) => Cost} */
  #cost = (counts) => ({ chunks: product(counts), bytes: product([...counts, ...this.#described.chunks, this.#described.itemSize]) });

  /**
   * Returns about what it takes to read a view.
   * @type {(spans: number[][], steps: number[]) => Cost}
   */
  price(spans, steps) {
    const counts = this.#strides(steps).map((stride, k) => {
      const [from, to] = this.#cover(k, spans[k]);
      return Math.ceil(to / stride) - Math.floor(from / stride);
    });
    return this.#cost(counts);
  }

  /**
   * Returns the tiles in view. They stay the same ones while the view pans, and hold whole chunks or lie in one.
   * @type {(start: number[], spans: number[][], steps: number[]) => Patch[]}
   */
  patches(start, spans, steps) {
    const strides = this.#strides(steps);
    const counts = strides.map((stride, k) => Math.max(1, Math.round((SIDE * steps[k]) / stride)));
    while (product(counts) > 1 && !within(this.#cost(counts), QUICK)) {
      const k = counts[0] > counts[1] ? 0 : 1;
      counts[k] = Math.floor(counts[k] / 2);
    }
    const [columns, rows] = this.axes.map((axis, k) => [...cuts(this.#cover(k, spans[k]), counts[k] * strides[k], 2 * SIDE * steps[k], this.#described.shape[axis])]);
    return rows.flatMap((row) =>
      columns.map((column) => {
        const region = { start: [...start], count: start.map(() => 1), step: start.map(() => 1) };
        const edges = [column, row].map(([from, to], k) => {
          const axis = this.axes[k];
          [region.start[axis], region.count[axis], region.step[axis]] = [from, Math.ceil((to - from) / steps[k]), steps[k]];
          return [from, to].map((own) => this.#described.origin[axis] + own * this.size[k]);
        });
        return { level: this, region, edges };
      }),
    );
  }
}

/**
 * Cuts an axis into periods, and those into pieces of at most `longest`. It yields the pieces that touch a span.
 * @param {number[]} span
 * @param {number} period
 * @param {number} longest
 * @param {number} length
 */
function* cuts([from, to], period, longest, length) {
  for (let start = from - ((from % period) % longest), end; start < to && from < to; start = end) {
    end = Math.min(start + longest, start - (start % period) + period, length);
    if (end <= start) return; // past 2^53, numbers no longer count
    yield [start, end];
  }
}
