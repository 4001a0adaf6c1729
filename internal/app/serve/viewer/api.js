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
 * @property {boolean} markers Some numbers stand for missing values.
 * @property {[number, number]} plane
 * @property {(Summary | null)[] | null} coordinates
 *
 * @typedef {Summary & Details} Description
 * @typedef {{members: Summary[], more: number}} Members
 *
 * @typedef {{start: number[], count: number[], step: number[]}} Region
 * @typedef {Region & {whole: {chunks: number, bytes: number}}} Part The middle of a region that costs too much, or all of it.
 * @typedef {Part & {range: [number, number] | null, values: Float32Array | Float64Array}} Frame
 * @typedef {Part & {texts: string[]}} Texts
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

/** @type {(path: string, region: Region, signal: AbortSignal) => Promise<Texts>} */
export const texts = async (path, region, signal) => (await get("texts", { path, ...region }, signal)).json();

/** @type {(path: string, at: number[], signal: AbortSignal) => Promise<string[]>} */
export const labels = async (path, at, signal) => (await get("labels", { path, at }, signal)).json();

/** @type {(path: string, region: Region, raw: boolean, signal: AbortSignal) => Promise<Frame>} */
export async function numbers(path, region, raw, signal) {
  const response = await get("numbers", { path, ...region, ...(raw && { raw: 1 }) }, signal);
  const head = JSON.parse(response.headers.get("Frame") ?? "");
  const body = await response.arrayBuffer();
  return { ...head, values: head.float32 ? new Float32Array(body) : new Float64Array(body) };
}

/** How long a request may go on, in milliseconds, once a newer one waits. */
const PATIENCE = 250;

/**
 * Runs one task at a time, and of those that wait only the newest. A quick task may finish
 * first, so that dragging a slider shows pictures on the way; a slow one is cancelled.
 */
export class Newest {
  /** @type {((signal: AbortSignal) => Promise<void>) | undefined} */
  #waiting;
  /** @type {{control: AbortController, since: number} | undefined} */
  #running;
  #closed;

  /** @param {AbortSignal} closed Ends all tasks. */
  constructor(closed) {
    this.#closed = closed;
  }

  /** @param {(signal: AbortSignal) => Promise<void>} task It handles its own failures. */
  run(task) {
    this.#waiting = task;
    const running = this.#running;
    if (running) setTimeout(() => running.control.abort(), running.since + PATIENCE - performance.now());
    else void this.#work();
  }

  get idle() {
    return !this.#running;
  }

  async #work() {
    for (let task; (task = this.#waiting) && !this.#closed.aborted; ) {
      const control = new AbortController();
      this.#waiting = undefined;
      this.#running = { control, since: performance.now() };
      await task(AbortSignal.any([control.signal, this.#closed]));
    }
    this.#running = undefined;
  }
}
