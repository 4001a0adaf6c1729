// An axis of an array, with the labels that its coordinate array gives it.

import * as api from "./api.js";

/** @import {Description} from "./api.js" */

export class Axis {
  /** @type {Map<number, string>} */
  #labels = new Map();
  /** @type {Set<number>} */
  #wanted = new Set();
  #coordinate;
  #requests;
  #signal;
  #changed;

  /**
   * @param {Description} node
   * @param {number} index
   * @param {AbortSignal} signal
   * @param {() => void} changed Called when labels have arrived.
   */
  constructor(node, index, signal, changed) {
    this.#coordinate = node.coordinates?.[index];
    this.#requests = new api.Newest(signal);
    this.#signal = signal;
    this.#changed = changed;
    this.name = node.dimensions?.[index] || `axis ${index}`;
    this.length = Math.min(node.shape?.[index] ?? 0, Number.MAX_SAFE_INTEGER);
  }

  /** The name, with units that the labels do not show. */
  get caption() {
    const units = this.#coordinate?.units;
    const dated = [...this.#labels.values()].some((label) => /^\d+-\d+-/.test(label));
    return units && !dated ? `${this.name} (${units})` : this.name;
  }

  get labelled() {
    return Boolean(this.#coordinate);
  }

  /**
   * Returns a position's label, or "" while it is on its way.
   * @param {number} position
   */
  label(position) {
    if (!this.#coordinate) return String(position);
    const known = this.#labels.get(position);
    if (known === undefined && !this.#wanted.has(position)) {
      if (!this.#wanted.size) queueMicrotask(() => this.#requests.run(() => this.#fetch()));
      this.#wanted.add(position);
    }
    return known ?? "";
  }

  async #fetch() {
    const at = [...this.#wanted].filter((position) => !this.#labels.has(position)).slice(-200);
    this.#wanted.clear();
    if (!this.#coordinate || !at.length) return;
    try {
      const labels = await api.labels(this.#coordinate.path, at, this.#signal);
      if (this.#labels.size > 5000) this.#labels.clear();
      at.forEach((position, i) => this.#labels.set(position, labels[i]));
    } catch {
      this.#coordinate = null; // positions serve instead, and the coordinate's own page says why
    }
    if (!this.#signal.aborted) this.#changed();
  }

  /** Reports whether the coordinate is a number that grows, and so belongs upwards as on a map. */
  async ascends() {
    if (!this.#coordinate || this.length < 2) return false;
    const [first, second] = await api.labels(this.#coordinate.path, [0, 1], this.#signal).catch(() => []);
    return Number(first) < Number(second);
  }
}
