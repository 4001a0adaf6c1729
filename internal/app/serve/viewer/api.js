// The server's routes, which api.go lists, and the types of their answers.

/**
 * @typedef {{name: string, colors: number[][]}} Colormap
 * @typedef {{name: string, colormaps: Colormap[]}} Site
 *
 * @typedef {object} Summary
 * @property {string} path
 * @property {"array" | "group" | "broken"} kind
 * @property {string} title
 * @property {string} units
 * @property {number[] | null} shape
 * @property {string} type
 * @property {string[] | null} dimensions
 * @property {string[]} unreadable
 *
 * @typedef {{name: string, configuration?: Record<string, unknown>}} Codec
 *
 * @typedef {object} Details
 * @property {number} format
 * @property {[string, string][]} attributes
 * @property {string[]} unwritable
 * @property {string} document Of a node that cannot be read.
 * @property {number[] | null} chunks
 * @property {number[] | null} shards
 * @property {boolean} regular
 * @property {number} itemSize
 * @property {string} fill
 * @property {Codec[] | null} readCodecs
 * @property {Codec[] | null} writeCodecs
 * @property {boolean} drawable
 * @property {boolean} coded The values are not just the stored elements.
 * @property {boolean} packed
 * @property {string} calendar Of an array of times.
 * @property {Dimension[] | null} axes
 * @property {[number, number, number]} opening The axes down and across a picture, and that of a line.
 *
 * @typedef {{coordinate: string, units: string, numeric: boolean, dated: boolean, failure: string, course: Course | null}} Dimension
 * @typedef {{upwards: boolean, leftwards: boolean, first: number, step: number}} Course
 * @typedef {{value: number, label: string}} Tick
 *
 * @typedef {Summary & Details} Description
 * @typedef {{members: Summary[], more: number}} Members
 *
 * @typedef {{start: number[], count: number[], step: number[]}} Region
 * @typedef {{chunks: number, bytes: number}} Cost
 * @typedef {Region & {whole: Cost, cost: Cost}} Part Some of a region that costs too much, or all of it.
 * @typedef {Part & {range: [number, number] | null, values: Float32Array | Float64Array}} Frame
 * @typedef {Part & {texts: (string | null)[]}} Texts An element that is marked as missing has none.
 */

/**
 * @param {string} route
 * @param {Record<string, string | number | number[]>} query
 * @param {AbortSignal} [signal]
 */
async function get(route, query, signal) {
  const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${route}?${search}`, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is gozarr serve still running?");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @returns {Promise<Site>} */
export const site = async () => (await get("site", {})).json();

/** @type {(path: string, signal: AbortSignal) => Promise<Description>} */
export const node = async (path, signal) => (await get("node", { path }, signal)).json();

/** @type {(path: string, from: number, signal?: AbortSignal) => Promise<Members>} */
export const members = async (path, from, signal) => (await get("members", { path, from }, signal)).json();

/** @type {(path: string, region: Region, signal: AbortSignal) => Promise<Region>} */
export const fit = async (path, region, signal) => (await get("fit", { path, ...region }, signal)).json();

/** @type {(path: string, region: Region, raw: boolean, signal: AbortSignal) => Promise<Texts>} */
export const texts = async (path, region, raw, signal) => (await get("texts", { path, ...region, ...(raw && { raw: 1 }) }, signal)).json();

/** @type {(path: string, at: number[], signal: AbortSignal) => Promise<string[]>} */
export const labels = async (path, at, signal) => (await get("labels", { path, at }, signal)).json();

/** @type {(path: string, signal: AbortSignal) => Promise<Course>} */
export const course = async (path, signal) => (await get("course", { path }, signal)).json();

/** @type {(path: string, low: number, high: number, count: number, signal: AbortSignal) => Promise<Tick[]>} */
export const dates = async (path, low, high, count, signal) => (await get("dates", { path, low, high, count }, signal)).json();

/** @type {(route: string) => (path: string, region: Region, raw: boolean, signal: AbortSignal) => Promise<Frame>} */
const frameFrom = (route) => async (path, region, raw, signal) => {
  const response = await get(route, { path, ...region, ...(raw && { raw: 1 }) }, signal);
  const head = JSON.parse(response.headers.get("Frame") ?? "");
  const body = await response.arrayBuffer();
  return { ...head, values: head.float32 ? new Float32Array(body) : new Float64Array(body) };
};

export const numbers = frameFrom("numbers");
export const piece = frameFrom("piece");
