// What the page shows, kept in the URL's fragment so that a view can be reloaded and shared.

import { clamp } from "./format.js";

/** @import {Description, Colormap} from "./api.js" */
/** @import {Look} from "./layers.js" */

/**
 * @typedef {"image" | "line" | "table"} Mode
 *
 * @typedef {object} State
 * @property {Mode} mode
 * @property {number} y The axis along the rows of an image or table,
 * @property {number} x and that along its columns.
 * @property {number} along The axis of a line.
 * @property {number[]} at A position on every axis.
 * @property {Partial<Record<Mode, number[]>>} views For each plot, the x and y in the middle, and the pixels for each element.
 * @property {number[] | undefined} range The ends of the colours, unless they are automatic.
 * @property {Colormap} map
 * @property {boolean | undefined} flip Row 0 is at the bottom. Unless it is set, the coordinate decides.
 * @property {boolean} raw The stored numbers are shown, and not what they stand for.
 * @property {boolean} picked The user has picked the place that `at` gives.
 * @property {boolean} grid
 * @property {Map<number, Look>} looks Of those layers of an image that the user has changed.
 */

export const fragment = () => new URLSearchParams(location.hash.slice(1));

export const currentPath = () => fragment().get("path") ?? "";

/** @param {Record<string, string>} fields */
const hash = (fields) => `#${new URLSearchParams(fields)}`.replace(/%2C|%2F/g, decodeURIComponent);

/** @type {(path: string, more?: Record<string, string>) => string} */
export const linkTo = (path, more) => hash({ path, ...more });

/** @param {URLSearchParams} fields */
function readLooks(fields) {
  /** @type {Map<number, Look>} */
  const looks = new Map();
  for (const [name, text] of fields) {
    const [on, color, ...rest] = text.split(",");
    const [opacity, low, high] = rest.map(Number);
    if (!/^layer\d+$/.test(name) || !/^[\da-f]{6}$/i.test(color) || !rest.length || !rest.map(Number).every(Number.isFinite)) continue;
    looks.set(Number(name.slice(5)), { on: on === "1", color, opacity: clamp(opacity, 0, 1), range: low <= high ? [low, high] : undefined });
  }
  return looks;
}

/** @type {(node: Description) => Mode[]} */
export function modesOf(node) {
  const rank = node.drawable ? (node.shape?.length ?? 0) : 0;
  return /** @type {Mode[]} */ (["image", "line", "table"]).slice(Math.max(0, 2 - rank));
}

/**
 * Reads the fragment. Whatever does not suit the array gets its default.
 * @type {(node: Description, shape: number[], maps: Colormap[]) => State}
 */
export function readState(node, shape, maps) {
  const fields = fragment();
  /** @type {(name: string, length: number) => number[] | undefined} */
  const numbers = (name, length) => {
    const list = fields.get(name)?.split(",").map(Number);
    return list?.length === length && list.every(Number.isFinite) ? list : undefined;
  };
  const axes = numbers("axes", 3);
  const valid = axes?.every((axis) => axis in shape) && (axes[0] !== axes[1] || shape.length === 1);
  const [y, x, along] = (valid && axes) || node.opening;
  const [modes, range] = [modesOf(node), numbers("range", 2)];
  const [image, line] = [numbers("view", 3), numbers("lineview", 3)].map((view) => (view && view[2] > 0 ? view : undefined));
  // The ends of a stack are mostly dark.
  const opening = shape.map((length, axis) => (node.image?.axes[axis].type === "space" && !node.image.plane.includes(axis) ? length / 2 : 0));
  return {
    mode: modes.find((mode) => mode === fields.get("mode")) ?? modes[0],
    y,
    x,
    along,
    at: shape.map((length, axis) => clamp(Math.trunc((numbers("at", shape.length) ?? opening)[axis]), 0, length - 1)),
    views: { image, line },
    range: range && range[0] <= range[1] ? range : undefined,
    map: maps.find((map) => map.name === fields.get("map")) ?? maps[0],
    flip: fields.has("flip") ? fields.get("flip") === "1" : undefined,
    raw: fields.has("raw"),
    picked: fields.has("picked"),
    grid: fields.has("grid"),
    looks: readLooks(fields),
  };
}

/** @type {(path: string, state: State) => void} */
export function writeState(path, { mode, y, x, along, at, views, range, map, flip, raw, picked, grid, looks }) {
  /** @param {number[]} view */
  const viewText = (view) => [view[0].toFixed(2), view[1].toFixed(2), view[2].toPrecision(5)].map(Number).join();
  const layers = [...looks].map(([i, look]) => [`layer${i}`, [Number(look.on), look.color, look.opacity, ...(look.range ?? [])].join()]);
  const fields = {
    path,
    mode,
    axes: `${y},${x},${along}`,
    at: at.join(),
    map: map.name,
    ...(views.image && { view: viewText(views.image) }),
    ...(views.line && { lineview: viewText(views.line) }),
    ...(range && { range: range.join() }),
    ...(flip !== undefined && { flip: flip ? "1" : "0" }),
    ...(raw && { raw: "1" }),
    ...(picked && { picked: "1" }),
    ...(grid && { grid: "1" }),
    ...Object.fromEntries(layers),
  };
  history.replaceState(null, "", hash(fields));
}
