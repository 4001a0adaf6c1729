// From the values of a plane to pixels.

/** @import {Names} from "./api.js" */

/**
 * Returns a picture with a pixel for each value of a frame.
 * @param {Names} frame
 * @param {number[]} axes The frame's axes along x and y.
 * @param {Uint32Array<ArrayBuffer>} colors Of its values, each as the bytes of RGBA.
 */
export function bitmapOf(frame, axes, colors) {
  const [width, height] = axes.map((axis) => frame.count[axis]);
  const rows = axes[0] > axes[1] ? colors : colors.map((_, i) => colors[(i % width) * height + Math.floor(i / width)]);
  const bitmap = new OffscreenCanvas(width, height);
  bitmap.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(rows.buffer), width, height), 0, 0);
  return bitmap;
}

/** @type {WeakMap<Names, OffscreenCanvas>} */
const masks = new WeakMap();

/**
 * Returns a picture that is opaque where values are lost to damage, if any are.
 * @type {(frame: Names, axes: number[]) => OffscreenCanvas | undefined}
 */
export function maskOf(frame, axes) {
  if (frame.damaged && !masks.has(frame)) masks.set(frame, bitmapOf(frame, axes, Uint32Array.from(frame.damaged, (lost) => -lost)));
  return masks.get(frame);
}
