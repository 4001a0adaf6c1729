// The line above a plot that shows one element: its value, and where and when that is.

import * as api from "./api.js";
import { el, fill } from "./dom.js";
import { float32Text } from "./format.js";
import { Lookup } from "./tasks.js";

/** @import {Explorer} from "./explorer.js" */

/**
 * @typedef {object} Reading
 * @property {number[]} at
 * @property {boolean} raw
 * @property {number} [value] Unless the element is not among those that are drawn.
 * @property {boolean} damaged
 */

export class Readout {
  element = el("span", { id: "readout" });

  /** @type {Lookup<string | null>} */
  #exact;
  #explorer;

  /**
   * @param {Explorer} explorer
   * @param {AbortSignal} signal
   */
  constructor(explorer, signal) {
    this.#explorer = explorer;
    this.#exact = new Lookup(signal, () => explorer.redraw());
  }

  clear() {
    this.#exact.forget();
    this.element.ariaBusy = "false";
    fill(this.element);
  }

  /**
   * Names the element on every axis, so that an old value keeps its own date until the new one is there.
   * @param {Reading | undefined} reading
   */
  show(reading) {
    const { axes, state } = this.#explorer;
    if (!reading) {
      const [zoom, pick] = matchMedia("(pointer: coarse)").matches ? ["Pinch", "tap"] : ["Scroll", "click"];
      this.clear();
      fill(this.element, el("small", {}, `${zoom} to zoom, drag to pan, ${pick} to pick a place${state.mode === "image" ? " for Line and Table" : ""}`));
      return;
    }
    const { at } = reading;
    const places = axes.map((axis, index) => axis.labelled && el("span", {}, el("small", {}, axis.name), " ", axis.label(at[index]) ?? "…"));
    const text = reading.damaged ? "damaged" : this.#text(reading);
    const missing = text === null || Number.isNaN(reading.value);
    const note = text === null || reading.damaged ? "" : missing ? "missing" : this.#explorer.scale.units(reading.raw);
    this.element.ariaBusy = String(this.#exact.pending);
    fill(this.element, el("span", {}, el("b", {}, text ?? "missing"), " ", el("small", {}, note)), ...places, el("code", {}, `[${at.join(", ")}]`));
  }

  /**
   * Writes a value exactly. The server does that for whatever a drawn number does not tell.
   * @param {Reading} reading
   */
  #text({ at, raw, value }) {
    const { node } = this.#explorer;
    const coded = node.coded && !raw;
    if (value !== undefined && !(coded && (node.packed || node.calendar || Number.isNaN(value)))) {
      if (node.type === "float64") return String(value);
      if (node.type === "float32") return float32Text(value);
      if (/^u?int/.test(node.type) && Number.isSafeInteger(value)) return String(value);
    }
    const exact = this.#exact.get(`${at} ${raw} ${value}`, async (signal) => (await api.texts(node.path, this.#explorer.point(at), raw, signal)).texts[0]);
    if (exact !== undefined) return exact;
    if (value === undefined || !coded || node.calendar) return "…";
    // Later digits may be the noise of a scale in float32, which the server leaves out.
    return Number.isNaN(value) ? null : node.packed ? String(Number(value.toPrecision(7))) : "…";
  }
}
