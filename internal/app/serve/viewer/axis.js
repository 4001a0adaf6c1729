// An axis of an array, with the labels that its coordinate array gives it.

import * as api from "./api.js";
import { rounded, ticks } from "./format.js";

/** @import {Description} from "./api.js" */

export class Axis {
  /** Whether the coordinate is a number that grows, and so belongs upwards as on a map. */
  ascends = false;

  /** @type {{first: number, step: number} | undefined} */
  #even;
  /** @type {Promise<void> | undefined} */
  #surveyed;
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

  /** Looks at a few labels, once, to learn whether they grow and whether they do so evenly. */
  survey() {
    return (this.#surveyed ??= this.#survey());
  }

  async #survey() {
    if (!this.#coordinate || this.length < 2) return;
    const at = [0, 0.13, 0.3, 0.5, 0.71, 0.9, 1].map((part) => Math.round(part * (this.length - 1)));
    const values = (await api.labels(this.#coordinate.path, at, this.#signal).catch(() => [])).map((label) => Number(label || NaN));
    const step = (values[at.length - 1] - values[0]) / (this.length - 1);
    const exact = values.every((value) => Math.abs(value) < 2 ** 50);
    this.ascends = step > 0;
    if (exact && values.every((value, i) => Math.abs(values[0] + at[i] * step - value) < Math.abs(step) / 50)) this.#even = { first: values[0], step };
  }

  /**
   * Returns ticks between two positions, at least `gap` positions apart.
   * @type {(from: number, to: number, gap: number) => {position: number, label: string}[]}
   */
  ticks(from, to, gap) {
    if (!this.#even || gap <= 1) {
      return ticks(Math.max(0, from), to, Math.max(1, gap)).values.map((position) => ({ position, label: brief(this.label(position)) }));
    }
    const { first, step } = this.#even;
    const [low, high] = [first + from * step, first + to * step].sort((a, b) => a - b);
    const round = ticks(low, high, gap * Math.abs(step));
    return round.values.map((value) => ({ position: (value - first) / step, label: rounded(value, round.step) }));
  }
}

/**
 * Shortens a label for a tick. The readout has all of it.
 * @param {string} label
 */
function brief(label) {
  if (label.includes(".") && Number.isFinite(Number(label))) return String(Number(Number(label).toPrecision(7)));
  const short = label.replace(/^(\d+-\d\d-\d\d)T(\d\d:\d\d):00(\.0+)?$/, "$1 $2").replace(/ 00:00$/, "");
  return short.length > 19 ? `${short.slice(0, 18)}…` : short;
}
