// The way from a plate to its wells, and from a well to its images.

import * as api from "./api.js";
import { el } from "./dom.js";
import { below } from "./format.js";
import { linkTo } from "./state.js";

/** @import {Description} from "./api.js" */

/** The largest plates have 6,144 wells. */
const MAX_WELLS = 2 ** 13;

/**
 * Returns a plate's grid, or a row of links to the parts that a group lists.
 * @param {Description} node
 */
export function parts({ path, parts, rows, columns }) {
  if (!parts) return undefined;
  /** @type {(part: string, text: string) => HTMLElement} */
  const link = (part, text) => el("a", { href: linkTo(below(path, part), { first: "image" }), title: part }, text);
  if (!rows || !columns || rows.length * columns.length > MAX_WELLS) {
    return el("div", { className: "parts" }, ...parts.slice(0, MAX_WELLS).map((part) => link(part, part)));
  }
  const wells = new Set(parts);
  const body = rows.map((row) =>
    el("tr", {}, el("th", { scope: "row" }, row), ...columns.map((column) => el("td", {}, wells.has(`${row}/${column}`) && link(`${row}/${column}`, row + column)))),
  );
  const head = el("tr", {}, el("th"), ...columns.map((column) => el("th", { scope: "col" }, column)));
  return el("div", { className: "plate" }, el("table", {}, el("thead", {}, head), el("tbody", {}, ...body)));
}

/**
 * Returns the path of a well's first image, if it has any. Some wells do not list theirs.
 * @type {(well: Description, signal: AbortSignal) => Promise<string | undefined>}
 */
export async function firstImage({ path, parts }, signal) {
  if (parts) return below(path, parts[0]);
  return (await api.members(path, 0, "", signal)).members.find((member) => member.isImage)?.path;
}
