// The control for the position on one axis.

import { el } from "./dom.js";
import { clamp } from "./format.js";

/** @import {Explorer} from "./explorer.js" */

/** The time for one step of playing, in milliseconds, if reading keeps up. */
const BEAT = 90;

export class Slider {
  #label = el("output");
  #timer = 0;
  #inputs;
  #explorer;
  #index;

  /**
   * @param {Explorer} explorer
   * @param {number} index
   */
  constructor(explorer, index) {
    this.#explorer = explorer;
    this.#index = index;
    const { name, length } = explorer.axes[index];
    const shared = { min: "0", max: String(length - 1), ariaLabel: name, disabled: length < 2 };
    this.#inputs = [el("input", { type: "range", name: `slider ${index}`, ...shared }), el("input", { type: "number", name: `position ${index}`, ...shared })];
    for (const input of this.#inputs) {
      // A position counts as soon as it is typed, and anything else is mended when the typing ends.
      input.oninput = () => input.value && input.validity.valid && this.#set(Number(input.value));
      input.onchange = () => {
        const position = clamp(Math.round(Number(input.value)), 0, length - 1);
        if (position !== explorer.state.at[index]) this.#set(position);
        input.value = String(position);
      };
    }
    const play = el("button", { className: "play quiet", ariaLabel: `Play along ${name}`, title: "Play", ariaPressed: "false", disabled: length < 2 });
    play.onclick = () => {
      clearInterval(this.#timer);
      play.ariaPressed = String(play.ariaPressed !== "true");
      if (play.ariaPressed === "false") return;
      this.#timer = setInterval(() => {
        const arrived = explorer.idle && !this.#label.classList.contains("stale"); // the values, and their date
        if (!play.isConnected) clearInterval(this.#timer);
        else if (arrived && !document.hidden) this.#set((explorer.state.at[index] + 1) % length);
      }, BEAT);
    };
    this.element = el("div", { className: "slider" }, el("b", { title: name }, name), play, ...this.#inputs, this.#label);
  }

  /** @param {number} position */
  #set(position) {
    this.#explorer.state.at[this.#index] = position;
    this.#explorer.changed();
  }

  /** Shows the position. */
  update() {
    const position = this.#explorer.state.at[this.#index];
    for (const input of this.#inputs) if (input.valueAsNumber !== position) input.value = String(position);
    this.relabel();
  }

  /** Shows its label, and leaves alone what is being typed. */
  relabel() {
    const axis = this.#explorer.axes[this.#index];
    const text = axis.labelled ? axis.label(this.#explorer.state.at[this.#index]) : `0 to ${axis.length - 1}`;
    // Without the last label in its place, the text would flicker.
    this.#label.classList.toggle("stale", text === undefined);
    if (text !== undefined) this.#label.textContent = this.#label.title = text;
  }
}
