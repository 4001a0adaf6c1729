// The page of a readable array: it holds the state, and joins the controls to an image, a line or a table.

import * as api from "./api.js";
import { Axis } from "./axis.js";
import { el, fill, menu, messageOf, problem, toggle } from "./dom.js";
import { counted, float32Text, ordinal, sizeText } from "./format.js";
import { ImagePlot } from "./image.js";
import { LinePlot } from "./line.js";
import { Slider } from "./slider.js";
import { currentPath, modesOf, readState, writeState } from "./state.js";
import { Table } from "./table.js";

/** @import {Colormap, Description, Frame, Part, Region} from "./api.js" */

export class Explorer {
  element = el("div", { className: "explorer" });

  /** Whether the user has picked an element of a plot. */
  picked = false;

  #notice = el("span", { className: "notice", role: "status" });
  #readout = el("span", { id: "readout" });
  #failure = el("div", { className: "failure" });
  /** @type {Slider[]} */
  #sliders = [];
  #exact = { key: "", text: "" };
  #saving = 0;
  #newest = Symbol();
  #view;
  #reads;
  #lookups;
  #signal;

  /**
   * @param {Description} node
   * @param {Colormap[]} maps
   * @param {AbortSignal} signal Ends when the page shows another node.
   */
  constructor(node, maps, signal) {
    this.node = node;
    this.maps = maps;
    this.#signal = signal;
    this.#reads = new api.Newest(signal);
    this.#lookups = new api.Newest(signal);
    const relabel = () => {
      this.#view.redraw();
      for (const slider of this.#sliders) slider.relabel();
    };
    this.axes = (node.shape ?? []).map((_, index) => new Axis(node, index, signal, relabel));
    this.state = readState(node, this.axes.map((axis) => axis.length), maps);
    this.#view = this.#build();
    this.changed();
    addEventListener("themechange", () => this.#view.redraw(), { signal });
  }

  /** @returns {ImagePlot | LinePlot | Table} */
  #build() {
    const view = new { image: ImagePlot, line: LinePlot, table: Table }[this.state.mode](this);
    const others = [...this.axes.keys()].filter((axis) => !view.axes.includes(axis));
    this.#sliders = others.map((axis) => new Slider(this, axis));
    fill(
      this.element,
      this.#toolbar(view),
      el("div", { className: "stage" }, el("div", { className: "status" }, this.#readout, this.#notice), view.element, view instanceof ImagePlot && view.legend, this.#failure),
      others.length > 0 && el("div", { className: "sliders" }, ...this.#sliders.map((slider) => slider.element)),
    );
    fill(this.#readout);
    fill(this.#notice);
    return view;
  }

  /**
   * Changes the mode or the axes, and keeps the keyboard's focus on the control that did it.
   * @param {Partial<import("./state.js").State>} change
   */
  #rebuild(change) {
    const focused = document.activeElement?.getAttribute("name");
    Object.assign(this.state, { view: undefined }, change);
    this.#view = this.#build();
    if (focused) document.getElementsByName(focused)[0]?.focus();
    this.changed();
  }

  /** @param {ImagePlot | LinePlot | Table} view */
  #toolbar(view) {
    const { state, node } = this;
    const modes = modesOf(node).map((mode) =>
      el("button", { name: mode, ariaPressed: String(mode === state.mode), onclick: () => this.#rebuild({ mode }) }, mode[0].toUpperCase() + mode.slice(1)),
    );
    /** @type {(label: string, axis: number, choose: (axis: number) => void) => HTMLElement} */
    const axisMenu = (label, axis, choose) => el("label", {}, label, menu(label, this.axes.map(({ name }) => name), axis, choose));
    const menus =
      state.mode === "line"
        ? [axisMenu("Along", state.along, (along) => this.#rebuild({ along }))]
        : [
            axisMenu("Y", state.y, (y) => this.#rebuild({ y, x: y === state.x ? state.y : state.x, flip: undefined })),
            axisMenu("X", state.x, (x) => this.#rebuild({ x, y: x === state.y ? state.x : state.y })),
          ];
    /** @type {(name: "raw" | "grid", value: boolean) => void} */
    const set = (name, value) => {
      state[name] = value;
      this.changed();
    };
    return el(
      "div",
      { className: "toolbar" },
      el("div", { className: "joined" }, ...modes),
      ...(this.axes.length > 1 ? menus : []),
      el("span", { className: "gap" }),
      node.markers && state.mode !== "table" && toggle("Mask", "Leave out values that are marked as missing", !state.raw, (on) => set("raw", !on)),
      view instanceof ImagePlot && node.regular && toggle("Chunks", "Show the edges of chunks and shards", state.grid, (on) => set("grid", on)),
      view instanceof ImagePlot && el("button", { name: "Flip", title: "Turn upside down", onclick: () => view.flip() }, "Flip"),
      !(view instanceof Table) && view.tools,
    );
  }

  /** Follows a change of the state that needs other values. */
  changed() {
    for (const slider of this.#sliders) slider.update();
    this.#view.refresh();
    this.#save();
  }

  /** Follows a change of how the same values look. */
  restyled() {
    this.#view.redraw();
    this.#save();
  }

  /** Browsers limit how often the URL may change. */
  #save() {
    const path = currentPath();
    if (this.#saving) return;
    this.#saving = setTimeout(() => {
      this.#saving = 0;
      if (!this.#signal.aborted && path === currentPath()) writeState(this.node.path, this.state);
    }, 350);
  }

  /** @type {(at?: number[]) => Region} */
  point(at = this.state.at) {
    return { start: [...at], count: at.map(() => 1), step: at.map(() => 1) };
  }

  get idle() {
    return this.#reads.idle;
  }

  /**
   * Runs the read for the current view, in place of any earlier one.
   * @param {(signal: AbortSignal) => Promise<void>} read
   */
  load(read) {
    const turn = (this.#newest = Symbol());
    this.element.ariaBusy = "true";
    this.#reads.run(async (signal) => {
      try {
        await read(signal);
        fill(this.#failure);
      } catch (error) {
        if (!signal.aborted) fill(this.#failure, problem("These values cannot be read", [messageOf(error)]));
      }
      if (turn === this.#newest) this.element.ariaBusy = "false";
    });
  }

  /**
   * Says in what way the view shows less than every element.
   * @type {(asked: Region, got: Part | Frame) => void}
   */
  report(asked, got) {
    const step = Math.max(1, ...got.step);
    const { chunks, bytes } = got.whole;
    this.#exact = { key: "", text: "" };
    const cut = got.count.some((count, axis) => count < asked.count[axis]);
    this.#notice.classList.toggle("warning", cut);
    const part = this.#view.axes.some((axis) => got.count[axis] * got.step[axis] < this.axes[axis].length);
    const remarks = cut
      ? [`Only the middle is read: this view spans ${counted(chunks, "chunk")}, ${sizeText(bytes)}`]
      : ["values" in got && !got.range && "No finite value in view", part && "Zoomed in", step > 1 && `Every ${ordinal(step)} element`];
    this.#notice.textContent = remarks.filter(Boolean).join(" · ");
  }

  /**
   * Shows an element of a plot.
   * @param {{at: number[], value: number} | undefined} pointed
   */
  readout(pointed) {
    if (!pointed) {
      const image = this.state.mode === "image";
      return void fill(this.#readout, el("small", {}, `Scroll to zoom, drag to pan${image ? ", click to pick a place for Line and Table" : ""}`));
    }
    const { at, value } = pointed;
    const labelled = this.#view.axes.filter((index) => this.axes[index].labelled).sort((a, b) => a - b);
    const places = labelled.map((index) => el("span", {}, el("small", {}, this.axes[index].name), " ", this.axes[index].label(at[index])));
    const missing = Number.isNaN(value);
    const text = this.#valueText(at, value);
    const note = missing ? "missing" : this.node.units;
    return void fill(this.#readout, el("span", {}, el("b", {}, text), " ", el("small", {}, note)), ...places, el("code", {}, `[${at.join(", ")}]`));
  }

  /**
   * Writes a value exactly. The server does that for whatever a drawn number does not tell.
   * @type {(at: number[], value: number) => string}
   */
  #valueText(at, value) {
    const { type, path, markers } = this.node;
    if (/^float(32|64)$/.test(type) && !(markers && Number.isNaN(value))) return type === "float64" ? String(value) : float32Text(value);
    if (/^u?int/.test(type) && Number.isSafeInteger(value)) return String(value);
    const key = at.join();
    if (this.#exact.key !== key) {
      const exact = (this.#exact = { key, text: "…" });
      this.#lookups.run(async (signal) => {
        exact.text = await api.texts(path, this.point(at), signal).then(({ texts }) => texts[0], () => "?");
        this.#view.redraw();
      });
    }
    return this.#exact.text;
  }
}
