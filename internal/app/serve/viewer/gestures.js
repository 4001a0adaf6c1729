// What the mouse, fingers and keys do to a plot.

import { clamp } from "./format.js";

/** @param {import("./plot.js").Plot} plot */
export function listen(plot) {
  const { canvas, camera } = plot;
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
    const [now, before] = [(plot.pointer = pixelOf(event)), held.get(event.pointerId)];
    if (!before) return plot.pointed();
    const other = [...held].find(([id]) => id !== event.pointerId)?.[1];
    /** @type {(a: number[], b: number[]) => number} */
    const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    held.set(event.pointerId, now);
    travel += distance(now, before);
    return plot.move(() => (other ? camera.zoom(distance(now, other) / distance(before, other) || 1, other) : camera.pan(now.map((at, k) => at - before[k]))));
  };
  canvas.onpointerup = (event) => {
    if (held.delete(event.pointerId) && travel < (event.pointerType === "mouse" ? 4 : 12)) plot.pick(pixelOf(event));
  };
  canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointerleave = canvas.onblur = () => {
    plot.pointer = undefined;
    plot.pointed();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1); // ctrlKey marks a pinch on a touchpad
    plot.move(() => camera.zoom(2 ** clamp(-pixels / 300, -1, 1), pixelOf(event)));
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
      Enter: () => plot.pick(camera.middle),
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    plot.pointer = camera.middle;
    plot.move(keys[event.key]);
  };
}
