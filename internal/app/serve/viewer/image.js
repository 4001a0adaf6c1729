// Two axes as a picture.

import * as api from "./api.js";
import { Colorbar } from "./colorbar.js";
import { share } from "./format.js";
import { Plot } from "./plot.js";
import { bitmapOf, maskOf } from "./raster.js";

/** @import {Frame} from "./api.js" */
/** @import {Explorer, Shown} from "./explorer.js" */

/** The most values that the server gives at once. */
const MAX_VALUES = 2 ** 21;

export class ImagePlot extends Plot {
  /**
   * The frame, coloured with the map and range that `key` names.
   * @type {{frame: Frame, key: string, bitmap: OffscreenCanvas} | undefined}
   */
  #colored;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    super(explorer, [explorer.state.x, explorer.state.y]);
    this.colorbar = new Colorbar(explorer);
    this.legend = this.colorbar.element;
  }

  flip() {
    this.state.flip = !this.camera.reversed[1];
    this.explorer.changed();
  }

  /**
   * @override
   * @param {Shown} shown
   * @param {AbortSignal} signal
   */
  async read(shown, signal) {
    const steps = this.#steps();
    const region = this.region((k) => this.samples(k, steps[k]));
    const frame = await api.numbers(this.explorer.node.path, region, shown.raw, signal);
    if (this.accept(frame, shown)) this.explorer.report(region, frame);
  }

  /** Returns how far apart the elements to read are, along x and y: about one for each pixel. */
  #steps() {
    for (let coarseness = 1; ; coarseness *= 1.2) {
      const steps = [0, 1].map((k) => Math.max(1, Math.round(coarseness / this.camera.scale(k))));
      if (this.samples(0, steps[0]).count * this.samples(1, steps[1]).count <= MAX_VALUES) return steps;
    }
  }

  /** @override */
  paint() {
    const { pen, camera, frame, shown, state } = this;
    if (!frame || !shown) return;
    const [across, down] = this.axes.map((axis) => this.explorer.axes[axis].course);
    camera.reversed = [across?.leftwards ?? false, state.flip ?? down?.upwards ?? false];
    const range = state.range ?? frame.range ?? [0, 1];
    const { left, top, width, height } = camera.box;
    pen.save();
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    pen.fillStyle = this.hatching();
    pen.fill();

    const [[x, right], [y, bottom]] = this.axes.map((axis, k) =>
      [0, frame.count[axis]].map((i) => camera.toScreen(k, frame.start[axis] + i * frame.step[axis])),
    );
    pen.fillStyle = this.color("missing");
    pen.fillRect(x, y, right - x, bottom - y);
    /** @type {(on: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D, bitmap: OffscreenCanvas) => void} */
    const lay = (on, bitmap) => {
      on.save();
      on.transform(right - x, 0, 0, bottom - y, x, y);
      on.imageSmoothingEnabled = false;
      on.drawImage(bitmap, 0, 0, 1, 1);
      on.restore();
    };
    lay(pen, this.#bitmap(frame, range));
    const mask = maskOf(frame, this.axes);
    if (mask) this.paintDamage((sheet) => lay(sheet, mask));

    const { regular, chunks, shards } = this.explorer.node;
    if (state.grid && regular) {
      this.#paintGrid(chunks, 1);
      this.#paintGrid(shards, 2.5);
    }
    if (state.picked) this.paintMark(state.at);
    pen.restore();

    this.axes.forEach((axis, k) => this.paintAxis(k, this.explorer.axes[axis]));
    this.colorbar.show(range, shown.raw, this.reading?.value);
  }

  /** @type {(frame: Frame, range: number[]) => OffscreenCanvas} */
  #bitmap = (frame, [low, high]) => {
    const key = `${this.state.map.name} ${low} ${high}`;
    if (this.#colored?.frame === frame && this.#colored.key === key) return this.#colored.bitmap;

    const colors = new Uint32Array(Uint8Array.from(this.state.map.colors.flatMap((rgb) => [...rgb, 255])).buffer);
    const { values } = frame;
    const pixels = new Uint32Array(values.length);
    for (let i = 0; i < values.length; i++) {
      if (!Number.isNaN(values[i])) pixels[i] = colors[Math.round(share(values[i], low, high) * (colors.length - 1))];
    }
    const bitmap = bitmapOf(frame, this.axes, pixels);
    this.#colored = { frame, key, bitmap };
    return bitmap;
  };

  /** @type {(cell: number[] | null, thickness: number) => void} */
  #paintGrid = (cell, thickness) => {
    const { pen, camera } = this;
    const { left, top, width, height } = camera.box;
    pen.fillStyle = "#fff9";
    this.axes.forEach((axis, k) => {
      if (!cell || cell[axis] * camera.scale(k) < 6) return;
      const [from, to] = camera.span(k);
      for (let edge = (Math.floor(from / cell[axis]) + 1) * cell[axis]; edge < to; edge += cell[axis]) {
        const at = Math.round(camera.toScreen(k, edge)) - thickness / 2;
        if (k) pen.fillRect(left, at, width, thickness);
        else pen.fillRect(at, top, thickness, height);
      }
    });
  };
}
