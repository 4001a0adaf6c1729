// The server's routes, which api.go lists, and the types of their answers.

import { product } from "./format.js";

/**
 * @typedef {{name: string, colors: number[][]}} Colormap
 * @typedef {{name: string, colormaps: Colormap[]}} Site
 *
 * @typedef {object} Summary
 * @property {string} path
 * @property {"array" | "group" | "broken"} kind
 * @property {boolean} isImage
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
 * @property {Image | null} image
 * @property {string} noImage Why a group that claims to be an image cannot be shown as one.
 * @property {string[] | null} parts The wells of a plate, or the images of a well.
 * @property {string[] | null} rows Of a plate.
 * @property {string[] | null} columns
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
 * @typedef {object} Image
 * @property {ImageAxis[]} axes
 * @property {number[]} plane The axes down and across.
 * @property {number} channel The axis of the channels, or -1 if they are one.
 * @property {Channel[] | null} channels
 * @property {Level[]} levels
 * @property {Overlay[] | null} overlays The label images.
 * @property {string[] | null} remarks Why others are left out.
 *
 * @typedef {{name: string, type: string, unit: string, first: number, step: number}} ImageAxis
 * @typedef {{name: string, color: string, window: number[] | null, hidden: boolean}} Channel
 * @typedef {{name: string, levels: Level[], colors: Record<string, number[]>}} Overlay
 *
 * @typedef {object} Level
 * @property {string} path
 * @property {number[]} shape
 * @property {number[]} chunks
 * @property {number} itemSize
 * @property {number[]} axes For each of its axes that of the image, or -1,
 * @property {number[]} origin and in pixels of the image's finest level, where it starts
 * @property {number[]} size and how large its own are.
 *
 * @typedef {Summary & Details} Description
 * @typedef {{members: Summary[], more: number, total: number}} Members
 *
 * @typedef {{start: number[], count: number[], step: number[]}} Region
 * @typedef {{chunks: number, bytes: number}} Cost
 * @typedef {Region & {whole: Cost, cost: Cost, damage: string}} Part Some of a region that costs too much, or all of it.
 * @typedef {Part & {range: [number, number] | null, damaged?: Uint8Array}} Drawable It has a 1 in damaged for each value that is lost.
 * @typedef {Drawable & {values: Float32Array | Float64Array}} Frame
 * @typedef {Drawable & {values: Float32Array | Float64Array | BigInt64Array | BigUint64Array}} Names
 * @typedef {Part & {texts: (string | null)[], lost?: number[]}} Texts An element that is marked as missing has none.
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

/** @type {(path: string, from: number, match: string, signal?: AbortSignal) => Promise<Members>} */
export const members = async (path, from, match, signal) => (await get("members", { path, from, match }, signal)).json();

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

const ARRAYS = { float32: Float32Array, float64: Float64Array, int64: BigInt64Array, uint64: BigUint64Array };

/** @type {(route: string) => (path: string, region: Region, raw: boolean, signal: AbortSignal) => Promise<Frame>} */
const frameFrom = (route) => async (path, region, raw, signal) => {
  const response = await get(route, { path, ...region, ...(raw && { raw: 1 }) }, signal);
  const head = JSON.parse(decodeURIComponent(response.headers.get("Frame") ?? ""));
  const body = await response.arrayBuffer();
  const values = new ARRAYS[/** @type {keyof typeof ARRAYS} */ (head.type)](body, 0, product(head.count));
  return { ...head, values, damaged: head.damage ? new Uint8Array(body, values.byteLength) : undefined };
};

export const numbers = frameFrom("numbers");
export const piece = frameFrom("piece");

/** @type {(path: string, region: Region, raw: boolean, signal: AbortSignal) => Promise<Names>} */
export const names = frameFrom("names");
