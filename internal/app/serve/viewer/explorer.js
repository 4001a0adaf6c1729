// The page of a readable array or an image: it holds the state, and joins the controls to an image, a line or a table.

import { Axis } from "./axis.js";
import { el, fill, menu, messageOf, problem, toggle } from "./dom.js";
import { counted, ordinal, sizeText } from "./format.js";
import { ImagePlot } from "./image.js";
import { LinePlot } from "./line.js";
import { PyramidPlot } from "./pyramid.js";
import { Readout } from "./readout.js";
import { Scale } from "./scale.js";
import { Slider } from "./slider.js";
import { currentPath, modesOf, readState, writeState } from "./state.js";
import { Table } from "./table.js";
import { Newest } from "./tasks.js";

/** @import {Colormap, Description, Frame, Part, Region} from "./api.js" */

/** @typedef {{slice: string, raw: boolean}} Shown What the controls asked for when the values in view were read. */
/** @typedef {ImagePlot | PyramidPlot | LinePlot | Table} View */

export class Explorer {
  element = el("div", { className: "explorer" });

  #notice = el("span", { className: "notice", role: "status" });
  #failure = el("div", { className: "failure" });
  #unlabelled = el("p", { className: "unlabelled", role: "status" });
  /** @type {Slider[]} */
  #sliders = [];
  #saving = 0;
  #path = currentPath();
  #built = new AbortController();
  #newest = Symbol();
  #view;
  #reads;
  #signal;

  /**
   * @param {Description} node An array. For an image it is the finest level, with the group's `image`.
   * @param {Colormap[]} maps
   * @param {AbortSignal} signal Ends when the page shows another node.
   */
  constructor(node, maps, signal) {
    this.node = node;
    this.maps = maps;
    this.#signal = signal;
    this.#reads = new Newest(signal);
    this.scale = new Scale(node, signal, () => this.redraw());
    this.readout = new Readout(this, signal);
    this.axes = (node.shape ?? []).map((_, index) => new Axis(node, index, signal, () => this.#relabel()));
    this.state = readState(node, this.axes.map((axis) => axis.length), maps);
    this.#view = this.#build();
    this.changed();
    addEventListener("themechange", () => this.redraw(), { signal });
    // The next thing that the user does may be to reload or to leave.
    for (const type of ["click", "change", "keyup"]) addEventListener(type, () => this.#saving && this.#write(), { signal });
  }

  #relabel() {
    this.redraw();
    for (const slider of this.#sliders) slider.relabel();
    const failed = this.axes.find((axis) => axis.failure);
    const text = failed ? `The coordinate of ${failed.name} cannot be read, and is tried again: ${failed.failure}` : "";
    if (text !== this.#unlabelled.textContent) this.#unlabelled.textContent = this.#unlabelled.title = text;
  }

  /** @returns {View} */
  #build() {
    this.#built.abort();
    this.#built = new AbortController();
    const [{ image }, { mode }] = [this.node, this.state];
    const view =
      image && mode === "image"
        ? new PyramidPlot(this, image, AbortSignal.any([this.#signal, this.#built.signal]))
        : new { image: ImagePlot, line: LinePlot, table: Table }[mode](this);
    this.element.classList.toggle("layered", view instanceof PyramidPlot);
    const others = [...this.axes.keys()].filter((axis) => view.needsSlider(axis));
    this.#sliders = others.map((axis) => new Slider(this, axis));
    fill(
      this.element,
      this.#toolbar(view),
      el("div", { className: "stage" }, el("div", { className: "status" }, this.readout.element, this.#notice), view.element, view instanceof ImagePlot && view.legend, this.#failure),
      others.length > 0 && el("div", { className: "sliders" }, ...this.#sliders.map((slider) => slider.element)),
      this.#unlabelled,
    );
    this.element.ariaBusy = "true"; // a plot reads only once it has a size
    this.#newest = Symbol();
    this.readout.clear();
    fill(this.#notice);
    return view;
  }

  /**
   * Changes the mode or the axes, and keeps the keyboard's focus on the control that did it.
   * @param {Partial<import("./state.js").State>} change
   */
  #rebuild(change) {
    const focused = document.activeElement?.getAttribute("name");
    if ("along" in change) this.state.views.line = undefined;
    if ("x" in change && !this.node.image) this.state.views.image = undefined;
    Object.assign(this.state, change);
    this.#view = this.#build();
    if (focused) document.getElementsByName(focused)[0]?.focus();
    this.changed();
  }

  /** @param {View} view */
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
            axisMenu("X", state.x, (x) => this.#rebuild({ x, ...(x === state.y && { y: state.x, flip: undefined }) })),
          ];
    /** @param {Partial<import("./state.js").State>} change */
    const set = (change) => {
      Object.assign(state, change);
      this.changed();
    };
    return el(
      "div",
      { className: "toolbar" },
      el("div", { className: "joined" }, ...modes),
      ...(this.axes.length > 1 && !(view instanceof PyramidPlot) ? menus : []),
      el("span", { className: "gap" }),
      node.coded && !(view instanceof PyramidPlot) && toggle("Stored", "Show the stored numbers: packed, unmasked and not as dates", state.raw, (raw) => set({ raw, ...(node.packed && { range: undefined }) })),
      view instanceof ImagePlot && node.regular && toggle("Chunks", "Show the edges of chunks and shards", state.grid, (grid) => set({ grid })),
      view instanceof ImagePlot && el("button", { name: "Flip", title: "Turn upside down", onclick: () => view.flip() }, "Flip"),
      !(view instanceof Table) && view.tools,
    );
  }

  /** Follows a change of the state that needs other values. */
  changed() {
    for (const slider of this.#sliders) slider.update();
    this.#view.refresh();
    this.dim();
    this.#save();
  }

  redraw() {
    this.#view.redraw();
  }

  /** Names the values that the controls ask for, wherever the view is panned or zoomed to. */
  get slice() {
    return `${this.state.at.map((position, axis) => (this.#view.needsSlider(axis) ? position : ""))} ${this.state.raw}`;
  }

  /** Dims the view for as long as it shows other values than the controls say. */
  dim() {
    const { shown } = this.#view;
    this.element.classList.toggle("stale", shown !== undefined && shown.slice !== this.slice);
  }

  /** Follows a change of how the same values look. */
  restyled() {
    this.redraw();
    this.#save();
  }

  /** Browsers limit how often the URL may change. */
  #save() {
    this.#saving ||= setTimeout(() => this.#write(), 350);
  }

  #write() {
    clearTimeout(this.#saving);
    this.#saving = 0;
    if (!this.#signal.aborted && this.#path === currentPath()) writeState(this.#path, this.state);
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
      fill(this.#failure);
      try {
        await read(signal);
      } catch (error) {
        if (!signal.aborted) fill(this.#failure, problem("These values cannot be read", [messageOf(error)], () => this.changed()));
      }
      if (turn === this.#newest) this.element.ariaBusy = "false";
    });
  }

  /**
   * Says in what way the view shows less than every element.
   * @type {(asked: Region, got: Part | Frame, forget?: () => void) => void}
   */
  report(asked, got, forget) {
    const step = Math.max(1, ...got.step);
    const { chunks, bytes } = got.whole;
    const part = this.#view.axes.some((axis) => (got.count[axis] + 1) * got.step[axis] <= this.axes[axis].length);
    if (got.damage) {
      this.reportDamage(got.damage, forget);
    } else if (got.count.some((count, axis) => count < asked.count[axis])) {
      this.say(`Only the middle is read: this view spans ${counted(chunks, "chunk")}, ${sizeText(bytes)}`, true);
    } else {
      const remarks = ["values" in got && !got.range && "No finite value in view", part && "Zoomed in", step > 1 && `Every ${ordinal(step)} element`];
      this.say(remarks.filter(Boolean).join(" · "));
    }
  }

  /**
   * Says why some of the view is striped.
   * @param {string} reason
   * @param {() => void} [forget] Drops what has been read, before it is tried again.
   */
  reportDamage(reason, forget) {
    const onclick = () => {
      forget?.();
      this.changed();
    };
    this.say(`Striped parts cannot be read: ${reason} `, true, el("button", { name: "Try again", onclick }, "Try again"));
  }

  /** @type {(text: string, warning?: boolean, button?: HTMLElement) => void} */
  say(text, warning = false, button) {
    this.#notice.classList.toggle("warning", warning);
    fill(this.#notice, el("span", { title: text }, text), button);
  }
}
