// The tiles of an image that have been read, and the requests for more.

import { messageOf } from "./dom.js";
import { product } from "./format.js";
import { bitmapOf, maskOf } from "./raster.js";

/** @import {Names} from "./api.js" */
/** @import {Layer} from "./layers.js" */
/** @import {Patch} from "./level.js" */

/** The memory for tiles. Those in view are kept in any case. */
const MAX_BYTES = 256 * 2 ** 20;

/** A browser makes six requests at a time, and the readout must not wait for tiles. */
const MAX_REQUESTS = 4;

export class Tile {
  /** @type {Names | undefined} */
  frame;
  /** Why it could not be read, or "". */
  failure = "";
  /** @type {{style: string, bitmap: OffscreenCanvas} | undefined} */
  #colored;

  /**
   * @param {Layer} layer
   * @param {Patch} patch
   */
  constructor(layer, { level, region, edges }) {
    this.layer = layer;
    this.level = level;
    this.region = region;
    this.edges = edges;
  }

  /** About the memory of its values and their colours, and of the objects around them. */
  get bytes() {
    return 2 ** 14 + (this.frame ? this.frame.values.byteLength + 4 * product(this.frame.count) : 0);
  }

  get bitmap() {
    const { frame, layer } = this;
    if (frame && this.#colored?.style !== layer.style) this.#colored = { style: layer.style, bitmap: bitmapOf(frame, this.level.axes, layer.colors(frame.values)) };
    return this.#colored?.bitmap;
  }

  /** What is lost to damage. */
  get mask() {
    return this.frame && maskOf(this.frame, this.level.axes);
  }
}

/** @param {Patch} patch */
const keyOf = ({ level, region }) => `${region.start} ${region.step} ${level.path}`;

export class Tiles {
  /**
   * From the one that has been out of view for longest.
   * @type {Map<string, Tile>}
   */
  #all = new Map();
  /** @type {Map<Tile, AbortController>} */
  #requests = new Map();
  /** @type {Tile[]} */
  #queue = [];
  /** @type {Set<Tile>} */
  #wanted = new Set();
  #finished = () => {};
  #arrived;

  /** @param {(tile: Tile) => void} arrived Called for each answer, and each failure. */
  constructor(arrived) {
    this.#arrived = arrived;
  }

  [Symbol.iterator]() {
    return this.#all.values();
  }

  /**
   * Returns the tile of a patch, which may not have been read.
   * @type {(layer: Layer, patch: Patch) => Tile}
   */
  get(layer, patch) {
    return this.#all.get(keyOf(patch)) ?? new Tile(layer, patch);
  }

  /**
   * Reads those of some tiles that are lacking, in their order, and gives up all other requests.
   * The promise is kept when they have arrived or failed, unless others are wanted before that.
   * @param {Tile[]} tiles
   * @returns {Promise<void>}
   */
  want(tiles) {
    this.#wanted = new Set(tiles);
    for (const tile of tiles) {
      const key = keyOf(tile);
      this.#all.delete(key);
      this.#all.set(key, tile);
    }
    for (const [tile, request] of this.#requests) {
      if (this.#wanted.has(tile)) continue;
      this.#requests.delete(tile);
      request.abort();
    }
    this.#queue = tiles.filter((tile) => !tile.frame && !this.#requests.has(tile));
    return new Promise((finished) => {
      this.#finished = finished;
      this.#advance();
    });
  }

  /** Has what was damaged read again, when it is next wanted. */
  forgetDamage() {
    for (const [key, tile] of this.#all) if (tile.frame?.damage) this.#all.delete(key);
  }

  #advance() {
    let bytes = [...this.#all.values()].reduce((sum, tile) => sum + tile.bytes, 0);
    for (const [key, tile] of this.#all) {
      if (this.#wanted.has(tile) || (tile.frame && bytes <= MAX_BYTES)) continue;
      this.#all.delete(key);
      bytes -= tile.bytes;
    }
    for (const tile of this.#queue.splice(0, MAX_REQUESTS - this.#requests.size)) void this.#read(tile);
    if (!this.#requests.size) this.#finished();
  }

  /** @param {Tile} tile */
  async #read(tile) {
    const request = new AbortController();
    this.#requests.set(tile, request);
    try {
      const frame = await tile.layer.fetch(tile.level.path, tile.region, false, request.signal);
      if (`${frame.count}` !== `${tile.region.count}`) throw new Error("The chunks are too large to draw this much of the image: zoom in");
      [tile.frame, tile.failure] = [frame, ""];
    } catch (error) {
      if (!request.signal.aborted) tile.failure = messageOf(error);
    }
    if (request.signal.aborted) return;
    this.#requests.delete(tile);
    this.#arrived(tile);
    this.#advance();
  }
}
