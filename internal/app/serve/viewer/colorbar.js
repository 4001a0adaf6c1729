// The colour bar, with the controls for its map and its ends.

import { el, fill, menu, toggle } from "./dom.js";
import { endText, share } from "./format.js";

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
  #scale;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    const { state, maps } = explorer;
    this.#state = state;
    this.#scale = explorer.scale;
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
   * @param {boolean} raw
   * @param {number} pointed The value that the readout shows.
   */
  show(range, raw, pointed = NaN) {
    const [low, high] = (this.#range = range);
    this.#needle.hidden = Number.isNaN(pointed);
    this.#needle.style.left = `${100 * share(pointed, low, high)}%`;

    const { map } = this.#state;
    const dated = this.#scale.dated(raw);
    for (const input of this.#ends) input.hidden = dated; // they take numbers
    const ticks = this.#scale.ticks(low, high, this.#ramp.clientWidth / (dated ? 110 : 56), raw);
    const key = `${map.name} ${range} ${!this.#state.range} ${ticks.map(({ label }) => label)}`;
    if (key === this.#shown) return;
    this.#shown = key;
    this.#auto.ariaPressed = String(!this.#state.range);
    this.#ramp.style.backgroundImage = `linear-gradient(to right, ${map.colors.map((rgb) => `rgb(${rgb})`).join()})`;
    this.#ends.forEach((input, i) => (input.value = endText(range, i)));
    const marks = ticks.map(({ value, label }) => {
      const mark = el("span", {}, label);
      mark.style.left = `${100 * share(value, low, high)}%`;
      return mark;
    });
    fill(this.#ticks, ...marks);
  }
}
