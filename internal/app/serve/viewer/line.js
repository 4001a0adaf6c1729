// One axis as a line.

import { el } from "./dom.js";
import { clamp, counted, share } from "./format.js";
import { Plot } from "./plot.js";
import { Series } from "./series.js";

/** @import {Explorer, Shown} from "./explorer.js" */

/** Far more values than pixels are read, so that a spike shows. */
const MAX_VALUES = 2 ** 18;

export class LinePlot extends Plot {
  /**
   * The series that is being read, which `key` names.
   * @type {{key: string, series: Series} | undefined}
   */
  #current;
  /** @type {Series | undefined} */
  #drawn;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    super(explorer, [explorer.state.along]);
  }

  /**
   * Nobody has asked for the line of an array with one dimension: that is how it opens.
   * @override
   */
  get opensSmall() {
    return this.explorer.axes.length === 1;
  }

  /**
   * @override
   * @param {Shown} shown
   * @param {AbortSignal} signal
   */
  async read(shown, signal) {
    const [axis] = this.axes;
    const [from, to] = this.camera.span(0);
    const inView = this.region(() => this.samples(0, Math.ceil((to - from) / MAX_VALUES)));
    // Room for the whole axis keeps what has been read through any zooming and panning.
    const [length] = this.camera.lengths;
    const region = length > MAX_VALUES ? inView : this.region(() => ({ start: 0, count: length, step: 1 }));
    const key = JSON.stringify([region, shown.raw]);
    if (this.#current?.key !== key) this.#current = { key, series: new Series(this.explorer.node.path, region, axis, shown.raw) };
    const { series } = this.#current;
    const [first, last] = this.#inView(series);

    while (await series.readPiece(first, last, signal)) {
      if (!this.#accept(series, shown)) return;
      this.explorer.say(`Reading: ${this.#progress(series)}`);
    }
    if (!this.#accept(series, shown)) return;
    if (series.gaps(first, last).length) {
      const onclick = () => {
        series.resume();
        this.refresh();
      };
      this.explorer.say(`Paused at ${this.#progress(series)} `, true, el("button", { name: "Read on", onclick }, "Read on"));
    } else {
      const [low, high] = extremes(series.frame.values.subarray(first, last));
      this.explorer.report(inView, { ...series.frame, ...inView, range: low <= high ? [low, high] : null }, () => (this.#current = undefined));
    }
  }

  /** @type {(series: Series, shown: Shown) => boolean} */
  #accept = (series, shown) => {
    this.#drawn = series;
    return this.accept(series.frame, shown);
  };

  /**
   * Returns the first of a series' values that is in view, and the one after the last.
   * @param {Series} series
   */
  #inView({ frame }) {
    const [axis] = this.axes;
    const [from, to] = this.camera.span(0).map((position) => (position - frame.start[axis]) / frame.step[axis]);
    return [Math.floor(from), Math.ceil(to)].map((i) => clamp(i, 0, frame.values.length));
  }

  /** @param {Series} series */
  #progress(series) {
    const [first, last] = this.#inView(series);
    const lacking = series.gaps(first, last).reduce((sum, [start, end]) => sum + end - start, 0);
    return `${(last - first - lacking).toLocaleString("en")} of ${counted(last - first, "value")}`;
  }

  /**
   * @override
   * @param {number[]} at
   */
  valueAt(at) {
    const [[axis], frame] = [this.axes, this.frame];
    return frame && this.#drawn?.has((at[axis] - frame.start[axis]) / frame.step[axis]) ? super.valueAt(at) : undefined;
  }

  /** @override */
  paint() {
    const { pen, camera, frame, shown } = this;
    const series = this.#drawn;
    if (!frame || !shown || !series) return;
    const [axis] = this.axes;
    const { scale } = this.explorer;
    const { left, top, width, height } = camera.box;
    const [from, to] = this.#inView(series);
    const visible = frame.values.subarray(from, to);
    const [low, high] = extremes(visible);
    /** @param {number} value */
    const toY = (value) => top + height - 10 - share(value, low, high) * (height - 20);
    /** @param {number} position */
    const toX = (position) => camera.toScreen(0, position + 0.5);

    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (const { value, label } of scale.ticks(low, high, height / 44, shown.raw)) {
      pen.fillStyle = this.color("line");
      pen.fillRect(left, Math.round(toY(value)), width, 1);
      pen.fillStyle = this.color("faint");
      label.split(" ").forEach((text, row) => pen.fillText(text, left - 9, toY(value) + 13 * row, 64)); // a time goes below its date
    }
    this.paintAxis(0, this.explorer.axes[axis]);
    if (!scale.dated(shown.raw)) this.paintCaption(1, scale.units(shown.raw)); // dates fill the margin
    pen.fillRect(left, top + height, width, 1);

    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    const gap = frame.step[axis] * camera.scale(0);
    const first = toX(frame.start[axis]) + from * gap;
    pen.fillStyle = this.hatching();
    for (const [start, end] of series.gaps(from, to)) pen.fillRect(first + (start - from - 0.5) * gap, top, (end - start) * gap, height);
    const { damaged } = frame;
    if (damaged) {
      this.paintDamage((sheet) => {
        for (let i = from; i < to; i++) if (damaged[i]) sheet.fillRect(Math.floor(first + (i - from - 0.5) * gap), top, Math.ceil(gap) + 1, height);
      });
    }

    pen.strokeStyle = pen.fillStyle = this.color("accent");
    pen.lineWidth = visible.length > width ? 1 : 2;
    pen.lineJoin = pen.lineCap = "round";
    pen.stroke(trace(visible, (i) => first + i * gap, toY));
    if (gap > 14) visible.forEach((value, i) => this.#dot(first + i * gap, value, toY, 3));

    const { reading } = this;
    if (reading) {
      pen.fillRect(toX(reading.at[axis]) - 0.25, top, 0.5, height);
      this.#dot(toX(reading.at[axis]), reading.value ?? NaN, toY, 5);
    }
  }

  /** @type {(x: number, value: number, toY: (value: number) => number, radius: number) => void} */
  #dot = (x, value, toY, radius) => {
    if (!Number.isFinite(value)) return;
    this.pen.beginPath();
    this.pen.arc(x, toY(value), radius, 0, 2 * Math.PI);
    this.pen.fill();
  };
}

/**
 * Returns the least and the greatest finite value. Without any, the first is the greater.
 * @param {Float32Array | Float64Array} values
 */
function extremes(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return [low, high];
}

/**
 * Returns a line with gaps where values are missing. Those in one column of pixels become a stroke from the least to the greatest.
 * @type {(values: Float32Array | Float64Array, toX: (i: number) => number, toY: (value: number) => number) => Path2D}
 */
function trace(values, toX, toY) {
  const path = new Path2D();
  for (let i = 0, joined = false; i < values.length; ) {
    const x = toX(i);
    let [low, high] = [Infinity, -Infinity];
    do {
      if (Number.isFinite(values[i])) [low, high] = [Math.min(low, values[i]), Math.max(high, values[i])];
    } while (++i < values.length && toX(i) < x + 1);
    if (low <= high) {
      if (!joined) path.moveTo(x - 0.1, toY(low));
      path.lineTo(x, toY(low));
      path.lineTo(x, toY(high));
    }
    joined = low <= high;
  }
  return path;
}
