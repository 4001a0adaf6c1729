// What the image and the line share: a canvas that pans and zooms, its axes, and reading what is in view.

import * as api from "./api.js";
import { Camera } from "./camera.js";
import { el } from "./dom.js";
import { clamp } from "./format.js";

/** @import {Frame} from "./api.js" */
/** @import {Axis} from "./axis.js" */
/** @import {Explorer} from "./explorer.js" */

const MARGIN = { left: 76, top: 14, right: 28, bottom: 46 };

/** @abstract */
export class Plot {
  canvas = el("canvas", { tabIndex: 0, role: "img", ariaLabel: "The values. Arrow keys pan, + and - zoom, 0 shows all, and Enter picks the middle." });
  pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));

  /** @type {Frame | undefined} */
  frame;
  /** @type {number[] | undefined} */
  pointer;
  #placed = false;
  #dirty = false;

  /**
   * @param {Explorer} explorer
   * @param {number[]} axes The array's axis along x, and along y if there is one.
   */
  constructor(explorer, axes) {
    this.explorer = explorer;
    this.state = explorer.state;
    this.axes = axes;
    this.camera = new Camera([0, 1].map((k) => explorer.axes[axes[k]]?.length ?? 1));
    this.camera.view = this.state.view;

    const all = el("button", { title: "Show all (0)", onclick: () => this.#move(() => (this.camera.view = undefined)) }, "Fit");
    /** @type {(text: string, title: string, factor: number) => HTMLElement} */
    const zoom = (text, title, factor) => el("button", { title, ariaLabel: title, onclick: () => this.#move(() => this.camera.zoom(factor)) }, text);
    this.tools = el("div", { className: "joined" }, zoom("−", "Zoom out", 1 / 2), zoom("+", "Zoom in", 2), all);
    this.element = el("div", { className: "plot" }, this.canvas);
    this.#listen();
    const resizes = new ResizeObserver(() => (this.canvas.isConnected ? this.#resize() : resizes.disconnect()));
    resizes.observe(this.element);
  }

  /** Returns how far apart the elements to read are, along x and y. */
  steps() {
    return [1, 1];
  }

  /** Draws the frame. */
  paint() {}

  /** Reads what is in view, and draws it. */
  refresh() {
    this.redraw();
    if (!this.element.clientWidth) return; // the first resize follows
    this.explorer.load(async (signal) => {
      if (!this.#placed) await Promise.all([this.#place(signal), ...this.axes.map((axis) => this.explorer.axes[axis].survey())]);
      this.#placed = true;
      const steps = this.steps();
      const region = this.#region((k) => this.camera.samples(k, steps[k]));
      const frame = await api.numbers(this.explorer.node.path, region, this.state.raw, signal);
      if (!this.canvas.isConnected) return;
      this.frame = frame;
      this.explorer.report(region, frame);
      this.#draw();
    });
  }

  /**
   * Chooses the first view: a part of the plane, if all of it would be too much to read.
   * @param {AbortSignal} signal
   */
  async #place(signal) {
    if (this.camera.view) return;
    const whole = this.#region((k) => ({ start: 0, count: this.camera.lengths[k], step: 1 }));
    const { start, count } = await api.fit(this.explorer.node.path, whole, signal);
    if (this.camera.view || !this.canvas.isConnected) return; // the user has been quicker
    this.camera.focus([0, 1].map((k) => start[this.axes[k]] ?? 0), [0, 1].map((k) => count[this.axes[k]] ?? 1));
    this.state.view = this.camera.view;
  }

  /** @param {(k: number) => {start: number, count: number, step: number}} along */
  #region(along) {
    const region = this.explorer.point();
    this.axes.forEach((axis, k) => ({ start: region.start[axis], count: region.count[axis], step: region.step[axis] } = along(k)));
    return region;
  }

  /**
   * Returns the element that is drawn at a pixel, and its value.
   * @param {number[]} pixel
   */
  elementAt(pixel) {
    const { frame, camera } = this;
    if (!frame) return undefined;
    const at = [...frame.start];
    let place = 0;
    for (const axis of this.axes.toSorted((a, b) => a - b)) {
      const k = this.axes.indexOf(axis);
      const position = camera.toPlane(k, pixel[k]);
      const [from, to] = camera.span(k);
      const i = Math.floor((position - frame.start[axis]) / frame.step[axis]);
      if (position < from || position >= to || i < 0 || i >= frame.count[axis]) return undefined;
      at[axis] += i * frame.step[axis];
      place = place * frame.count[axis] + i;
    }
    return { at, value: frame.values[place] };
  }

  redraw() {
    if (!this.#dirty) requestAnimationFrame(() => this.#draw());
    this.#dirty = true;
  }

  #draw() {
    this.#dirty = false;
    if (!this.canvas.isConnected) return;
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    this.paint();
    this.explorer.readout(this.pointer && this.elementAt(this.pointer));
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    this.camera.origin = [MARGIN.left, MARGIN.top];
    this.camera.size = [Math.max(width - MARGIN.left - MARGIN.right, 1), Math.max(height - MARGIN.top - MARGIN.bottom, 1)];
    this.#draw();
    this.refresh();
  }

  /** @param {string} name */
  color(name) {
    return getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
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
  #move(change) {
    change();
    this.state.view = this.camera.view;
    this.explorer.changed();
  }

  /** @param {number[]} pixel */
  #pick(pixel) {
    this.pointer = pixel;
    const picked = this.elementAt(pixel);
    if (!picked) return;
    for (const axis of this.axes) this.state.at[axis] = picked.at[axis];
    this.explorer.picked = true;
    this.explorer.changed();
  }

  #listen() {
    const { canvas, camera } = this;
    /** @type {(event: MouseEvent) => number[]} */
    const pixelOf = (event) => [event.offsetX, event.offsetY];
    /** @type {Map<number, number[]>} */
    const held = new Map();
    let travel = 0;

    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      held.set(event.pointerId, pixelOf(event));
      travel = 0;
    };
    canvas.onpointermove = (event) => {
      const [now, before] = [(this.pointer = pixelOf(event)), held.get(event.pointerId)];
      if (!before) return this.redraw();
      const other = [...held].find(([id]) => id !== event.pointerId)?.[1];
      /** @type {(a: number[], b: number[]) => number} */
      const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
      held.set(event.pointerId, now);
      travel += distance(now, before);
      return this.#move(() => (other ? camera.zoom(distance(now, other) / distance(before, other) || 1, other) : camera.pan(now.map((at, k) => at - before[k]))));
    };
    canvas.onpointerup = (event) => {
      if (held.delete(event.pointerId) && travel < 4) this.#pick(pixelOf(event));
    };
    canvas.onpointercancel = (event) => held.delete(event.pointerId);
    canvas.onpointerleave = () => {
      this.pointer = undefined;
      this.redraw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // ctrlKey marks a pinch on a touchpad
      this.#move(() => camera.zoom(2 ** clamp(-pixels / 300, -1, 1), pixelOf(event)));
    };
    canvas.onkeydown = (event) => {
      /** @type {Record<string, () => void>} */
      const keys = {
        ArrowLeft: () => camera.pan([60, 0]),
        ArrowRight: () => camera.pan([-60, 0]),
        ArrowUp: () => camera.pan([0, 60]),
        ArrowDown: () => camera.pan([0, -60]),
        "+": () => camera.zoom(2),
        "=": () => camera.zoom(2),
        "-": () => camera.zoom(1 / 2),
        0: () => (camera.view = undefined),
        Enter: () => this.#pick(camera.size.map((size, k) => camera.origin[k] + size / 2)),
      };
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.pointer = camera.size.map((size, k) => camera.origin[k] + size / 2);
      this.#move(keys[event.key]);
    };
  }
}
