// The readout of an image: what each layer has at one pixel. It asks the finest level, whichever is drawn.

import { el, fill, messageOf } from "./dom.js";
import { Channel } from "./layers.js";
import { Lookup } from "./tasks.js";

/** @import {Explorer} from "./explorer.js" */
/** @import {Layer} from "./layers.js" */

/** @typedef {{at: number[], values: {layer: Layer, text?: string, failure?: string}[]}} Sample */

export class Probe {
  /** @type {Lookup<Sample>} */
  samples;
  /**
   * The last that has arrived. It stays, with its own position, until the next does.
   * @type {Sample | undefined}
   */
  #last;
  #explorer;

  /**
   * @param {Explorer} explorer
   * @param {AbortSignal} signal
   * @param {() => void} changed Called when values have arrived.
   */
  constructor(explorer, signal, changed) {
    this.#explorer = explorer;
    this.samples = new Lookup(signal, changed);
  }

  /** @type {(at: number[] | undefined, layers: Layer[]) => void} */
  show(at, layers) {
    const { readout, axes, node } = this.#explorer;
    if (!at) {
      this.#last = undefined;
      return readout.show(undefined);
    }
    const sample = this.samples.get(JSON.stringify([at, layers.map((layer) => [layer.name, layer.at(at)])]), (signal) => this.#ask(at, layers, signal));
    this.#last = sample ?? this.#last;
    readout.element.ariaBusy = String(this.samples.pending);
    const shown = this.#last ?? { at, values: layers.map((layer) => ({ layer, text: "…", failure: undefined })) };

    const values = shown.values.map(({ layer, text, failure }) => {
      const swatch = layer instanceof Channel && el("i", { className: "swatch" });
      if (swatch) swatch.style.background = `#${layer.look.color}`;
      return el("span", { className: "value", title: failure ?? layer.name }, swatch, el("small", {}, layer.name), " ", el("b", {}, failure ? "unreadable" : (text ?? "–")));
    });
    const spanned = [...axes.keys()].filter((axis) => axis !== node.image?.channel);
    const places = spanned.map((axis) => axes[axis].labelled && axes[axis].length > 1 && el("span", {}, el("small", {}, axes[axis].name), " ", axes[axis].label(shown.at[axis])));
    const indexes = el("code", { title: spanned.map((axis) => axes[axis].name).join(", ") }, `[${spanned.map((axis) => shown.at[axis]).join(", ")}]`);
    return void fill(readout.element, indexes, ...places, ...values);
  }

  /** @type {(at: number[], layers: Layer[], signal: AbortSignal) => Promise<Sample>} */
  #ask = async (at, layers, signal) => {
    const values = await Promise.all(layers.map((layer) => layer.textAt(at, signal).then((text) => ({ layer, text }), (error) => ({ layer, failure: messageOf(error) }))));
    signal.throwIfAborted();
    this.#last = { at, values }; // a pointer that keeps moving never asks for it again
    return this.#last;
  };
}
