// What an array's values are measured in: numbers with units, or dates.

import * as api from "./api.js";
import { dateText, rounded, ticks } from "./format.js";
import { Lookup } from "./tasks.js";

/** @import {Description, Tick} from "./api.js" */

export class Scale {
  /** @type {Lookup<Tick[]>} */
  #dates;
  #node;

  /**
   * @param {Description} node
   * @param {AbortSignal} signal
   * @param {() => void} changed Called when dates have arrived.
   */
  constructor(node, signal, changed) {
    this.#node = node;
    this.#dates = new Lookup(signal, changed);
  }

  /**
   * Reports whether the values are shown as dates.
   * @param {boolean} raw
   */
  dated(raw) {
    return Boolean(this.#node.calendar) && !raw;
  }

  /**
   * Returns what the values are in.
   * @param {boolean} raw
   */
  units(raw) {
    const { calendar, packed, units } = this.#node;
    if (this.dated(raw)) return /^(standard|proleptic_gregorian)$/.test(calendar) ? "" : `${calendar} calendar`;
    return raw && packed ? "stored" : units;
  }

  /**
   * Returns about `count` round values from low to high. Dates take a request, and there are none until that ends.
   * @type {(low: number, high: number, count: number, raw: boolean) => Tick[]}
   */
  ticks(low, high, count, raw) {
    if (!(low <= high)) return [];
    if (this.dated(raw)) {
      const most = Math.floor(count);
      const dates = this.#dates.get(`${low} ${high} ${most}`, (signal) => api.dates(this.#node.path, low, high, most, signal));
      return (dates ?? []).map(({ value, label }) => ({ value, label: dateText(label) }));
    }
    const { values, step } = low === high ? { values: [low], step: 0 } : ticks(low, high, (high - low) / count);
    return values.map((value) => ({ value, label: rounded(value, step) }));
  }
}
