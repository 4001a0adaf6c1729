// The colour bar, with the controls for its map and its ends.

import { el, fill, menu, toggle } from "./dom.js";
import { rounded, share, ticks } from "./format.js";

/** @import {Explorer} from "./explorer.js" */

export class Colorbar {
  #ramp = el("div", { className: "ramp" });
  #ticks = el("div", { className: "ticks", ariaHidden: "true" });
  #needle = el("i", { hidden: true });
  #ends = ["Lowest", "Highest"].map((name) => el("input", { name, ariaLabel: `${name} value of the colours`, inputMode: "decimal", autocomplete: "off" }));
  #range = [0, 1];
  #shown = "";
  #auto;
  #state;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    const { state, maps } = explorer;
    this.#state = state;
    /** @param {number[] | undefined} range */
    const setRange = (range) => {
      state.range = range;
      this.#shown = "";
      explorer.restyled();
    };
    this.#ends.forEach((input, i) => {
      input.onchange = () => {
        const typed = Number(input.value.trim() || NaN);
        setRange(Number.isFinite(typed) ? this.#range.with(i, typed).sort((a, b) => a - b) : state.range);
      };
    });
    this.#auto = toggle("Auto", "Fit the colours to the values in view", !state.range, (on) => setRange(on ? undefined : this.#range));
    const choice = menu("Colours", maps.map((map) => map.name), maps.indexOf(state.map), (i) => {
      state.map = maps[i];
      explorer.restyled();
    });
    const scale = el("div", { className: "scale" }, fill(this.#ramp, this.#needle), this.#ticks);
    this.element = el("div", { className: "colorbar" }, choice, this.#ends[0], scale, this.#ends[1], this.#auto);
  }

  /**
   * @param {number[]} range
   * @param {number} pointed The value under the pointer.
   */
  show(range, pointed = NaN) {
    const [low, high] = (this.#range = range);
    this.#needle.hidden = Number.isNaN(pointed);
    this.#needle.style.left = `${100 * share(pointed, low, high)}%`;

    const { map } = this.#state;
    const key = `${map.name} ${range} ${this.#ramp.clientWidth}`;
    if (key === this.#shown) return;
    this.#shown = key;
    this.#auto.ariaPressed = String(!this.#state.range);
    this.#ramp.style.backgroundImage = `linear-gradient(to right, ${map.colors.map((rgb) => `rgb(${rgb})`).join()})`;
    this.#ends.forEach((input, i) => (input.value = rounded(range[i], Number.isInteger(range[i]) ? Math.min(1, high - low) : (high - low) / 1000)));
    const { values, step } = ticks(low, high, ((high - low) * 56) / this.#ramp.clientWidth);
    const marks = values.map((value) => {
      const mark = el("span", {}, rounded(value, step));
      mark.style.left = `${100 * share(value, low, high)}%`;
      return mark;
    });
    fill(this.#ticks, ...marks);
  }
}
