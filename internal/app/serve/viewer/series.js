// The values of a line. Each may lie in a chunk of its own, so they arrive in pieces.

import * as api from "./api.js";

/** @import {Frame, Region} from "./api.js" */

/** What is read before the user is asked whether to go on. A bucket charges for it. */
const ALLOWANCE = { chunks: 2 ** 16, bytes: 8 * 2 ** 30 };

export class Series {
  #path;
  #axis;
  #raw;
  #read;
  #spent = { chunks: 0, bytes: 0 };

  /**
   * @param {string} path
   * @param {Region} region
   * @param {number} axis
   * @param {boolean} raw
   */
  constructor(path, region, axis, raw) {
    this.#path = path;
    this.#axis = axis;
    this.#raw = raw;
    this.#read = new Uint8Array(region.count[axis]);
    /** @type {Frame} */
    this.frame = { ...region, whole: this.#spent, cost: this.#spent, damage: "", range: null, values: new Float64Array(region.count[axis]).fill(NaN) };
  }

  /**
   * Reports whether value i has arrived.
   * @param {number} i
   */
  has(i) {
    return this.#read[i] === 1;
  }

  /**
   * Returns the runs of values that have not arrived, each as its start and end.
   * @type {(from: number, to: number) => number[][]}
   */
  gaps(from, to) {
    const gaps = [];
    const read = this.#read.subarray(0, to);
    for (let end = from, start; (start = read.indexOf(0, end)) >= 0; gaps.push([start, end])) {
      end = read.indexOf(1, start);
      if (end < 0) end = read.length;
    }
    return gaps;
  }

  get paused() {
    return this.#spent.chunks >= ALLOWANCE.chunks || this.#spent.bytes >= ALLOWANCE.bytes;
  }

  resume() {
    this.#spent.chunks = this.#spent.bytes = 0;
  }

  /**
   * Reads the next piece of some values. It returns false if there is none to read.
   * @type {(from: number, to: number, signal: AbortSignal) => Promise<boolean>}
   */
  async readPiece(from, to, signal) {
    const [gap] = this.gaps(from, to);
    if (!gap || this.paused) return false;
    const [axis, { start, count, step, values }] = [this.#axis, this.frame];
    const region = { start: start.with(axis, start[axis] + gap[0] * step[axis]), count: count.with(axis, gap[1] - gap[0]), step };
    const piece = await api.piece(this.#path, region, this.#raw, signal);
    values.set(piece.values, gap[0]);
    if (piece.damaged) {
      this.frame.damage ||= piece.damage;
      (this.frame.damaged ??= new Uint8Array(values.length)).set(piece.damaged, gap[0]);
    }
    this.#read.fill(1, gap[0], gap[0] + piece.values.length);
    this.#spent.chunks += piece.cost.chunks;
    this.#spent.bytes += piece.cost.bytes;
    return true;
  }
}
