// The controls of an image's layers: which are on, a channel's colour and window, and how opaque labels are.

import { el, toggle } from "./dom.js";
import { endText } from "./format.js";
import { Channel } from "./layers.js";

/** @import {Explorer} from "./explorer.js" */
/** @import {Layer, Look} from "./layers.js" */

/** @typedef {(change: Partial<Look>) => void} Setter */

export class Legend {
  /** @type {(() => void)[]} */
  #updates = [];

  /**
   * @param {Explorer} explorer
   * @param {Layer[]} layers
   * @param {(channel: Channel) => void} fit Takes a channel's window from the values in view.
   */
  constructor(explorer, layers, fit) {
    const rows = layers.map((layer, i) => {
      /** @type {Setter} */
      const set = (change) => {
        explorer.state.looks.set(i, Object.assign(layer.look, change));
        if ("on" in change) explorer.changed();
        else explorer.restyled();
      };
      const on = el("input", { type: "checkbox", checked: layer.look.on, onchange: () => set({ on: on.checked }) });
      const controls = layer instanceof Channel ? this.#window(layer, set, () => fit(layer)) : [opacity(layer, set)];
      return el("li", {}, el("label", { title: layer.name }, on, el("span", {}, layer.name)), ...controls);
    });
    this.element = el("ul", { className: "layers" }, ...rows);
  }

  /** Follows the windows, which grow as values arrive. */
  show() {
    for (const update of this.#updates) update();
  }

  /** @type {(channel: Channel, set: Setter, fit: () => void) => HTMLElement[]} */
  #window = (channel, set, fit) => {
    const { name, look } = channel;
    const color = el("input", { type: "color", value: `#${look.color}`, ariaLabel: `Colour of ${name}`, oninput: () => set({ color: color.value.slice(1) }) });
    const labels = [`Darkest value of ${name}`, `Brightest value of ${name}`];
    const fields = labels.map((ariaLabel) => el("input", { type: "text", ariaLabel, inputMode: "decimal", autocomplete: "off" }));
    const thumbs = labels.map((ariaLabel) => el("input", { type: "range", ariaLabel }));
    let [shown, reach] = ["", [Infinity, -Infinity]];
    /** @type {(i: number, input: HTMLInputElement) => void} */
    const setEnd = (i, input) => {
      const value = Number(input.value.trim() || NaN);
      shown = "";
      set({ range: Number.isFinite(value) ? channel.window.with(i, value).sort((a, b) => a - b) : look.range });
    };
    fields.forEach((field, i) => (field.onchange = () => setEnd(i, field)));
    thumbs.forEach((thumb, i) => (thumb.oninput = () => setEnd(i, thumb)));
    const auto = toggle("Auto", "Fit the window to the values in view, and widen it for others", !look.range, (on) => {
      if (on) fit();
      reach = [Infinity, -Infinity];
      set({ range: on ? undefined : channel.window });
    });
    this.#updates.push(() => {
      const { window, seen = window } = channel;
      const key = `${window} ${seen} ${!look.range}`;
      if (key === shown) return;
      shown = key;
      auto.ariaPressed = String(!look.range);
      // The track must not shrink under a thumb that is being dragged.
      const [min, max] = (reach = [Math.min(reach[0], window[0], seen[0]), Math.max(reach[1], window[1], seen[1])]);
      const step = reach.every(Number.isInteger) && max - min > 1 ? 1 : (max - min) / 1000;
      for (const i of [0, 1]) {
        Object.assign(thumbs[i], { min, max, step, value: window[i] });
        fields[i].value = endText(window, i);
      }
    });
    return [color, auto, el("div", { className: "window" }, fields[0], el("div", { className: "thumbs" }, ...thumbs), fields[1])];
  };
}

/** @type {(layer: Layer, set: Setter) => HTMLElement} */
function opacity({ name, look }, set) {
  const input = el("input", { type: "range", min: "0", max: "1", step: "0.05", value: String(look.opacity), ariaLabel: `Opacity of ${name}` });
  input.oninput = () => set({ opacity: Number(input.value) });
  return el("div", { className: "window" }, el("small", {}, "Opacity"), input);
}
