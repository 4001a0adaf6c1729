// What the image and the line share: a canvas that pans and zooms, its axes, and reading what is in view.

import * as api from "./api.js";
import { Camera } from "./camera.js";
import { el } from "./dom.js";
import { listen } from "./gestures.js";

/** @import {Frame, Region} from "./api.js" */
/** @import {Axis} from "./axis.js" */
/** @import {Explorer, Shown} from "./explorer.js" */
/** @import {Reading} from "./readout.js" */

const MARGIN = { left: 76, top: 14, right: 28, bottom: 46 };

/** @abstract */
export class Plot {
  canvas = el("canvas", { tabIndex: 0, role: "img", ariaLabel: "The values. Arrow keys pan, + and - zoom, 0 shows all, and Enter picks the middle." });
  pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));

  /** @type {Frame | undefined} */
  frame;
  /** @type {Shown | undefined} */
  shown;
  /** @type {number[] | undefined} */
  pointer;
  #placed = false;
  #dirty = false;
  #sheet = new OffscreenCanvas(1, 1);
  #mode;

  /**
   * @param {Explorer} explorer
   * @param {number[]} axes The array's axis along x, and along y if there is one.
   */
  constructor(explorer, axes) {
    this.explorer = explorer;
    this.state = explorer.state;
    this.axes = axes;
    this.camera = new Camera([0, 1].map((k) => explorer.axes[axes[k]]?.length ?? 1));
    this.#mode = this.state.mode;
    this.camera.view = this.state.views[this.#mode];

    const all = el("button", { title: "Show all (0)", onclick: () => this.move(() => (this.camera.view = undefined)) }, "Fit");
    /** @type {(text: string, title: string, factor: number) => HTMLElement} */
    const zoom = (text, title, factor) => el("button", { title, ariaLabel: title, onclick: () => this.move(() => this.camera.zoom(factor)) }, text);
    this.tools = el("div", { className: "joined" }, zoom("−", "Zoom out", 1 / 2), zoom("+", "Zoom in", 2), all);
    this.element = el("div", { className: "plot" }, this.canvas);
    listen(this);
    const resizes = new ResizeObserver(() => (this.canvas.isConnected ? this.#resize() : resizes.disconnect()));
    resizes.observe(this.element);
  }

  /** Draws the frame. */
  paint() {}

  /**
   * Reads what is in view, and gives it to `accept`.
   * @abstract
   * @type {(shown: Shown, signal: AbortSignal) => Promise<void>}
   */
  async read() {}

  /** Whether the first view has to be cheap to read. */
  get opensSmall() {
    return true;
  }

  /** @param {number} axis */
  needsSlider(axis) {
    return !this.axes.includes(axis);
  }

  /** Reads what is in view, and draws it. */
  refresh() {
    this.redraw();
    if (!this.element.clientWidth) return; // the first resize follows
    this.explorer.load(async (signal) => {
      if (!this.#placed) await Promise.all([this.#place(signal), ...this.axes.map((axis) => this.explorer.axes[axis].survey())]);
      this.#placed = true;
      await this.read({ slice: this.explorer.slice, raw: this.state.raw }, signal);
    });
  }

  /**
   * Draws values that have arrived. It reports false if the page has moved on to another view.
   * @type {(frame: Frame, shown: Shown) => boolean}
   */
  accept(frame, shown) {
    if (!this.canvas.isConnected) return false;
    [this.frame, this.shown] = [frame, shown];
    this.draw();
    this.explorer.dim();
    return true;
  }

  /**
   * Chooses the first view: a part of the plane, if all of it would be too much to read.
   * @param {AbortSignal} signal
   */
  async #place(signal) {
    if (this.camera.view || !this.opensSmall) return;
    const whole = this.region((k) => ({ start: 0, count: this.camera.lengths[k], step: 1 }));
    const { start, count } = await api.fit(this.explorer.node.path, whole, signal);
    if (this.camera.view || !this.canvas.isConnected) return; // the user has been quicker
    this.camera.focus([0, 1].map((k) => start[this.axes[k]] ?? 0), [0, 1].map((k) => count[this.axes[k]] ?? 1));
    this.state.views[this.#mode] = this.camera.view;
  }

  /**
   * Returns the positions to read along x or y. The picked one is among them, so that its value comes with the rest.
   * @param {number} k
   * @param {number} step
   */
  samples(k, step) {
    return this.camera.samples(k, step, this.state.at[this.axes[k]]);
  }

  /** @type {(along: (k: number) => {start: number, count: number, step: number}) => Region} */
  region(along) {
    const region = this.explorer.point();
    this.axes.forEach((axis, k) => ({ start: region.start[axis], count: region.count[axis], step: region.step[axis] } = along(k)));
    return region;
  }

  /**
   * Returns the position of the element that is drawn at a pixel.
   * @param {number[]} pixel
   */
  positionAt(pixel) {
    const { frame, camera } = this;
    if (!frame) return undefined;
    const at = [...frame.start];
    for (const [k, axis] of this.axes.entries()) {
      const position = camera.toPlane(k, pixel[k]);
      const [from, to] = camera.span(k);
      if (position < from || position >= to) return undefined;
      at[axis] += Math.floor((position - frame.start[axis]) / frame.step[axis]) * frame.step[axis];
    }
    return this.valueAt(at) === undefined ? undefined : at;
  }

  /**
   * Returns the value of an element, if the frame has it.
   * @param {number[]} at
   * @returns {number | undefined}
   */
  valueAt(at) {
    return this.frame?.values[this.#placeOf(at)];
  }

  /**
   * Returns which of the frame's values an element is, or -1.
   * @param {number[]} at
   */
  #placeOf(at) {
    const { frame } = this;
    if (!frame) return -1;
    let place = 0;
    for (const [axis, position] of at.entries()) {
      const i = (position - frame.start[axis]) / frame.step[axis];
      if (!Number.isInteger(i) || i < 0 || i >= frame.count[axis]) return -1;
      place = place * frame.count[axis] + i;
    }
    return place;
  }

  /**
   * The element under the pointer, or else the picked one, in the slice that is drawn.
   * @returns {Reading | undefined}
   */
  get reading() {
    const { frame, shown, state } = this;
    if (!frame || !shown) return undefined;
    const picked = state.picked ? frame.start.map((position, axis) => (this.axes.includes(axis) ? state.at[axis] : position)) : undefined;
    const at = (this.pointer && this.positionAt(this.pointer)) ?? picked;
    return at && { at, raw: shown.raw, value: this.valueAt(at), damaged: frame.damaged?.[this.#placeOf(at)] === 1 };
  }

  showReading() {
    this.explorer.readout.show(this.reading);
  }

  /** Follows the pointer. */
  pointed() {
    this.redraw();
  }

  redraw() {
    if (!this.#dirty) requestAnimationFrame(() => this.draw());
    this.#dirty = true;
  }

  draw() {
    this.#dirty = false;
    if (!this.canvas.isConnected) return;
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    this.paint();
    this.showReading();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.camera.origin = [MARGIN.left, MARGIN.top];
    this.camera.size = [Math.max(width - MARGIN.left - MARGIN.right, 1), Math.max(height - MARGIN.top - MARGIN.bottom, 1)];
    this.draw();
    this.refresh();
  }

  /** @param {string} name */
  color(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
  }

  /** Returns the pattern of what has not been read. */
  hatching(color = "line", thickness = 1) {
    const tile = new OffscreenCanvas(8, 8);
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.fillStyle = this.color(color);
    for (let i = 0; i < 8 * thickness; i++) pen.fillRect((i + (i >> 3)) % 8, 7 - (i % 8), 1, 1);
    return this.pen.createPattern(tile, "repeat") ?? "transparent";
  }

  /**
   * Draws on a blank sheet, and lays that over the picture.
   * @param {GlobalCompositeOperation} blending
   * @param {number} opacity
   * @param {(sheet: OffscreenCanvasRenderingContext2D) => void} draw
   */
  blend(blending, opacity, draw) {
    const { pen, canvas } = this;
    if (this.#sheet.width !== canvas.width || this.#sheet.height !== canvas.height) this.#sheet = new OffscreenCanvas(canvas.width, canvas.height);
    const sheet = this.#sheet.getContext("2d");
    if (!sheet || !canvas.width || !canvas.height) return;
    sheet.reset();
    sheet.scale(devicePixelRatio, devicePixelRatio);
    sheet.imageSmoothingEnabled = false;
    draw(sheet);
    pen.save();
    pen.resetTransform();
    Object.assign(pen, { globalCompositeOperation: blending, globalAlpha: opacity });
    pen.drawImage(this.#sheet, 0, 0);
    pen.restore();
  }

  /**
   * Puts stripes over what cannot be read.
   * @param {(sheet: OffscreenCanvasRenderingContext2D) => void} cover Draws anything opaque there.
   */
  paintDamage(cover) {
    const { left, top, width, height } = this.camera.box;
    this.blend("source-over", 1, (sheet) => {
      cover(sheet);
      sheet.globalCompositeOperation = "source-in";
      sheet.fillStyle = this.hatching("damage", 3);
      sheet.fillRect(left, top, width, height);
    });
  }

  /**
   * Draws a ring around an element of a picture.
   * @param {number[]} at
   */
  paintMark(at) {
    const { pen } = this;
    const [x, y] = this.axes.map((axis, k) => this.camera.toScreen(k, at[axis] + 0.5));
    pen.beginPath();
    pen.arc(x, y, 7, 0, 2 * Math.PI);
    for (const [color, width] of /** @type {const} */ ([["#000a", 4], ["#fff", 2]])) {
      pen.strokeStyle = color;
      pen.lineWidth = width;
      pen.stroke();
    }
  }

  /**
   * Draws the ticks and the caption of an axis, below the plane or on its left.
   * @param {number} k
   * @param {Axis} axis
   */
  paintAxis(k, axis) {
    const { left, top, height } = this.camera.box;
    const [from, to] = this.camera.span(k);
    const { pen } = this;
    pen.fillStyle = this.color("faint");
    pen.textAlign = k ? "right" : "center";
    pen.textBaseline = "middle";
    for (const { position, label } of axis.ticks(from - 0.5, to - 0.5, (k ? 36 : 84) / this.camera.scale(k))) {
      const at = Math.round(this.camera.toScreen(k, position + 0.5));
      if (k) {
        pen.fillRect(left - 5, at, 4, 1);
        pen.fillText(label, left - 9, at, MARGIN.left - 12);
      } else {
        pen.fillRect(at, top + height + 1, 1, 4);
        pen.fillText(label, at, top + height + 15, 80);
      }
    }
    this.paintCaption(k, axis.caption);
  }

  /** @type {(k: number, text: string) => void} */
  paintCaption = (k, text) => {
    const { left, top, width, height } = this.camera.box;
    const { pen } = this;
    pen.save();
    pen.textAlign = "center";
    pen.translate(k ? left - MARGIN.left + 16 : left + width / 2, k ? top + height / 2 : top + height + 35);
    pen.rotate(k ? -Math.PI / 2 : 0);
    pen.fillText(text, 0, 0);
    pen.restore();
  };

  /** @param {() => void} change */
  move(change) {
    change();
    this.state.views[this.#mode] = this.camera.view;
    this.explorer.changed();
  }

  /** @param {number[]} pixel */
  pick(pixel) {
    this.pointer = pixel;
    const picked = this.positionAt(pixel);
    if (!picked) return;
    for (const axis of this.axes) this.state.at[axis] = picked[axis];
    this.state.picked = true;
    this.explorer.changed();
  }
}
