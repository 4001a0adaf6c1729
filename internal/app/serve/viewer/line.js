// One axis as a line.

import { rounded, share, ticks } from "./format.js";
import { Plot } from "./plot.js";

/** @import {Explorer} from "./explorer.js" */

/** Far more values than pixels are read, so that a spike shows. */
const MAX_VALUES = 2 ** 18;

export class LinePlot extends Plot {
  /** @param {Explorer} explorer */
  constructor(explorer) {
    super(explorer, [explorer.state.along]);
  }

  /** @override */
  steps() {
    const [from, to] = this.camera.span(0);
    return [Math.ceil((to - from) / MAX_VALUES), 1];
  }

  /** @override */
  paint() {
    const { pen, camera, frame } = this;
    if (!frame) return;
    const [axis] = this.axes;
    const { left, top, width, height } = camera.box;
    let [low, high] = [Infinity, -Infinity];
    for (const value of frame.values) if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    /** @param {number} value */
    const toY = (value) => top + height - 10 - share(value, low, high) * (height - 20);
    /** @param {number} position */
    const toX = (position) => camera.toScreen(0, position + 0.5);

    const { values, step } = low === high ? { values: [low], step: 0 } : ticks(low, high, ((high - low) * 44) / height);
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (const value of values) {
      pen.fillStyle = this.color("line");
      pen.fillRect(left, Math.round(toY(value)), width, 1);
      pen.fillStyle = this.color("faint");
      pen.fillText(rounded(value, step), left - 9, toY(value), 64);
    }
    this.paintAxis(0, this.explorer.axes[axis]);
    this.paintCaption(1, this.explorer.node.units);
    pen.fillRect(left, top + height, width, 1);

    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    pen.strokeStyle = pen.fillStyle = this.color("accent");
    pen.lineWidth = frame.values.length > width ? 1 : 2;
    pen.lineJoin = pen.lineCap = "round";
    const [first, gap] = [toX(frame.start[axis]), frame.step[axis] * camera.scale(0)];
    pen.stroke(trace(frame.values, (i) => first + i * gap, toY));
    if (gap > 14) frame.values.forEach((value, i) => this.#dot(first + i * gap, value, toY, 3));

    const pointed = this.pointer && this.elementAt(this.pointer);
    if (pointed) {
      pen.fillRect(toX(pointed.at[axis]) - 0.25, top, 0.5, height);
      this.#dot(toX(pointed.at[axis]), pointed.value, toY, 5);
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
