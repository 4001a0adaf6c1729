// An axis of an array, with the labels that its coordinate array gives it.

import * as api from "./api.js";
import { dateText, rounded, ticks } from "./format.js";
import { symbolOf } from "./ruler.js";
import { Newest, Retry } from "./tasks.js";

/** @import {Course, Description, Dimension} from "./api.js" */

export class Axis {
  /** @type {Course | undefined} */
  #course;
  /** @type {Dimension} */
  #dimension;
  /** @type {Promise<void> | undefined} */
  #surveyed;
  /** @type {Map<number, string>} */
  #labels = new Map();
  /** @type {Set<number>} */
  #wanted = new Set();
  /** @type {string[] | undefined} */
  #names;
  #path;
  #index;
  #requests;
  #labelRetry;
  #surveyRetry;
  #signal;
  #changed;

  /**
   * @param {Description} node
   * @param {number} index
   * @param {AbortSignal} signal
   * @param {() => void} changed Called when there is more to show.
   */
  constructor(node, index, signal, changed) {
    this.#dimension = node.axes?.[index] ?? { coordinate: "", units: "", numeric: false, dated: false, failure: "", course: null };
    this.#path = node.path;
    this.#index = index;
    this.#signal = signal;
    this.#changed = changed;
    this.#requests = new Newest(signal);
    this.#labelRetry = new Retry(signal, () => this.#requests.run(() => this.#fetch()));
    this.#surveyRetry = new Retry(signal, () => this.#survey());
    const own = node.image?.axes[index];
    this.name = own?.name ?? (node.dimensions?.[index] || `axis ${index}`);
    if (own) {
      // An image says itself where its pixels lie, and what its channels are called.
      this.#dimension = { coordinate: "", units: symbolOf(own.unit), numeric: true, dated: false, failure: "", course: null };
      this.#names = index === node.image?.channel ? node.image.channels?.map(({ name }) => name) : undefined;
      if (own.type !== "channel" && own.step && (own.unit || own.first || own.step !== 1)) this.#course = { upwards: false, leftwards: false, first: own.first, step: own.step };
    }
    this.length = Math.min(node.shape?.[index] ?? 0, Number.MAX_SAFE_INTEGER);
    if (this.#dimension.failure) void this.survey();
  }

  /** The name, with units that the labels do not show. */
  get caption() {
    const { units, dated } = this.#dimension;
    return units && !dated ? `${this.name} (${units})` : this.name;
  }

  /** Which way the axis belongs in a picture, once that is known. */
  get course() {
    return this.#dimension.course ?? this.#course;
  }

  get labelled() {
    return Boolean(this.#dimension.coordinate || this.#names || this.#course);
  }

  /** Why labels are lacking for now, or "". */
  get failure() {
    return this.#labelRetry.failure || this.#surveyRetry.failure;
  }

  /**
   * Returns a position's label, or undefined while it is on its way. After a failure the position stands in.
   * @param {number} position
   */
  label(position) {
    if (!this.#dimension.coordinate) return this.#names?.[position] ?? this.#place(position);
    const known = this.#labels.get(position);
    if (known === undefined && !this.#wanted.has(position)) {
      if (!this.#wanted.size) queueMicrotask(() => this.#requests.run(() => this.#fetch()));
      this.#wanted.add(position);
    }
    return known ?? (this.#labelRetry.failure ? `[${position}]` : undefined);
  }

  /**
   * Writes where the middle of an image's pixel lies, with its unit.
   * @param {number} position
   */
  #place(position) {
    if (!this.#course) return String(position);
    const { first, step } = this.#course;
    return `${rounded(first + position * step, Math.abs(step) / 100)} ${this.#dimension.units}`.trim();
  }

  async #fetch() {
    if (this.#labelRetry.waiting) return;
    const at = [...this.#wanted].filter((position) => !this.#labels.has(position)).slice(-200);
    this.#wanted.clear();
    if (!at.length) return;
    try {
      const labels = await api.labels(this.#dimension.coordinate, at, this.#signal);
      if (this.#labels.size > 5000) this.#labels.clear();
      at.forEach((position, i) => this.#labels.set(position, this.#dimension.dated ? dateText(labels[i]) : labels[i]));
      this.#labelRetry.succeeded();
    } catch (error) {
      this.#wanted = new Set([...at, ...this.#wanted]);
      this.#labelRetry.failed(error);
    }
    if (!this.#signal.aborted) this.#changed();
  }

  /** Learns which way the coordinate runs. The promise is that of the first attempt. */
  survey() {
    return (this.#surveyed ??= this.#survey());
  }

  async #survey() {
    try {
      if (this.#dimension.failure) this.#dimension = (await api.node(this.#path, this.#signal)).axes?.[this.#index] ?? this.#dimension;
      if (this.#dimension.failure) throw new Error(this.#dimension.failure);
      if (this.#dimension.coordinate && !this.#dimension.dated) this.#course = await api.course(this.#dimension.coordinate, this.#signal);
      this.#surveyRetry.succeeded();
    } catch (error) {
      this.#surveyRetry.failed(error);
    }
    if (!this.#signal.aborted) this.#changed();
  }

  /**
   * Returns ticks between two positions, at least `gap` positions apart.
   * @type {(from: number, to: number, gap: number) => {position: number, label: string}[]}
   */
  ticks(from, to, gap) {
    if (!this.#course?.step || (gap <= 1 && this.#dimension.coordinate)) {
      return ticks(Math.max(0, from), to, Math.max(1, gap)).values.map((position) => ({ position, label: brief(this.label(position) ?? "", this.#dimension.numeric) }));
    }
    const { first, step } = this.#course;
    const [low, high] = [first + from * step, first + to * step].sort((a, b) => a - b);
    const round = ticks(low, high, gap * Math.abs(step));
    return round.values.map((value) => ({ position: (value - first) / step, label: rounded(value, round.step) }));
  }
}

/**
 * Shortens a label for a tick. The readout has all of it.
 * @param {string} label
 * @param {boolean} numeric Text stays as it is, even if it looks like a number.
 */
function brief(label, numeric) {
  if (numeric && label.includes(".") && Number.isFinite(Number(label))) return String(Number(Number(label).toPrecision(7)));
  return label.length > 19 ? `${label.slice(0, 18)}…` : label;
}
