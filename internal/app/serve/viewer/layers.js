// What lies on top of each other in an image: its channels, which add up, and its label images.

import * as api from "./api.js";
import { share } from "./format.js";
import { Level, within } from "./level.js";

/** @import {Image, Level as DescribedLevel, Names, Overlay, Region} from "./api.js" */
/** @import {Patch} from "./level.js" */

/**
 * @typedef {object} Look How the user wants a layer drawn.
 * @property {boolean} on
 * @property {string} color Of a channel, as RRGGBB.
 * @property {number[] | undefined} range The ends of a channel's window, unless the values tell.
 * @property {number} opacity
 */

/** What one view may take to read. Past it, fewer pixels stand for the view. */
const ALLOWANCE = { chunks: 2 ** 14, bytes: 4 * 2 ** 30 };

/** How many channels, and how many label images, are on at first. */
const [OPENING_CHANNELS, OPENING_LABELS] = [8, 4];

/** @abstract */
export class Layer {
  /** @type {GlobalCompositeOperation} */
  blending = "source-over";
  fetch = api.names;
  #channel;

  /**
   * @param {Image} image
   * @param {DescribedLevel[]} levels
   * @param {number} channel Its position on the axis of channels.
   * @param {string} name
   * @param {Look} look
   */
  constructor(image, levels, channel, name, look) {
    this.image = image;
    this.levels = levels.map((level) => new Level(level, image.plane.toReversed()));
    this.#channel = channel;
    this.name = name;
    this.look = look;
  }

  /**
   * Returns a position of the image, in this layer's channel.
   * @param {number[]} at
   */
  at(at) {
    return this.image.channel < 0 ? at : at.with(this.image.channel, this.#channel);
  }

  /**
   * Returns the tiles for a view, with about one value for each pixel of the screen: from the coarsest
   * level that has as many, and where that has far more, from every second or fourth of them, and so on.
   * @param {number[]} at
   * @param {number[][]} spans What is in view, along x and y.
   * @param {number[]} scales Pixels of the screen for each of the image.
   * @param {number} layers How many share the allowance.
   * @returns {Patch[]}
   */
  patches(at, spans, scales, layers) {
    if (!this.levels[0].planeAt(this.at(at))) return [];
    const levels = this.levels.filter((level) => level.planeAt(this.at(at)));
    for (let widest = Math.SQRT2; ; widest *= 2) {
      /** @type {(level: Level) => number[]} */
      const room = (level) => level.size.map((size, k) => widest / (size * scales[k]));
      const level = levels.findLast((each) => Math.min(...room(each)) >= 1) ?? levels[0];
      const steps = room(level).map((times) => 2 ** Math.max(0, Math.floor(Math.log2(times))));
      // Channels that lie in one chunk are decoded once.
      const part = Math.min(1, level.depth(this.image.channel) / layers);
      const cost = level.price(spans, steps);
      if (cost.chunks <= 4 || within(cost, { chunks: part * ALLOWANCE.chunks, bytes: part * ALLOWANCE.bytes })) {
        return level.patches(level.planeAt(this.at(at)) ?? [], spans, steps);
      }
    }
  }

  /**
   * Returns what a pixel of the image has in the finest level, exactly. It is undefined outside the layer.
   * @type {(at: number[], signal: AbortSignal) => Promise<string | undefined>}
   */
  async textAt(at, signal) {
    const [finest] = this.levels;
    const start = finest.locate(this.at(at));
    if (!finest.has(start)) return undefined;
    /** @type {Region} */
    const region = { start, count: start.map(() => 1), step: start.map(() => 1) };
    return (await api.texts(finest.path, region, false, signal)).texts[0] ?? "missing";
  }

  /** Changes when the same values get other colours. */
  get style() {
    return "";
  }

  /**
   * Returns the colours of values, each as the bytes of RGBA.
   * @abstract
   * @type {(values: Names["values"]) => Uint32Array<ArrayBuffer>}
   */
  colors(values) {
    return new Uint32Array(values.length);
  }
}

/** @param {number[]} rgba */
const pack = (rgba) => new Uint32Array(Uint8ClampedArray.from(rgba).buffer)[0];

export class Channel extends Layer {
  /** @override @type {GlobalCompositeOperation} */
  blending = "lighter";
  /** @override */
  fetch = api.numbers;

  /**
   * How far the values reach that have been in view. It only grows, so that panning does not make the picture flicker.
   * @type {number[] | undefined}
   */
  seen;

  /** @param {number[] | null | undefined} range */
  see(range) {
    if (range) this.seen = [Math.min(range[0], this.seen?.[0] ?? Infinity), Math.max(range[1], this.seen?.[1] ?? -Infinity)];
  }

  /** The values that are darkest and brightest. */
  get window() {
    const [low, high] = this.look.range ?? this.seen ?? [0, 0];
    return low < high ? [low, high] : low > 0 && !this.look.range ? [0, low] : [low, low + 1];
  }

  /** @override */
  get style() {
    return `${this.look.color} ${this.window}`;
  }

  /**
   * @override
   * @param {Names["values"]} values
   */
  colors(values) {
    const [low, high] = this.window;
    const rgb = [0, 2, 4].map((i) => parseInt(this.look.color.slice(i, i + 2), 16));
    const shades = Uint32Array.from({ length: 256 }, (_, shade) => pack([...rgb.map((full) => (full * shade) / 255), 255]));
    const colors = new Uint32Array(values.length);
    for (let i = 0; i < values.length; i++) {
      const value = Number(values[i]);
      colors[i] = shades[Number.isNaN(value) ? 0 : Math.round(255 * share(value, low, high))];
    }
    return colors;
  }
}

export class Labels extends Layer {
  /** @type {Overlay["colors"]} */
  stated = {};

  /**
   * @override
   * @param {Names["values"]} values
   */
  colors(values) {
    const colors = new Uint32Array(values.length);
    /** @type {Map<number | bigint, number>} */
    const known = new Map();
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (value !== values[i - 1] && !known.has(value)) known.set(value, pack(this.stated[String(value)] ?? generated(value)));
      colors[i] = value === values[i - 1] ? colors[i - 1] : (known.get(value) ?? 0);
    }
    return colors;
  }
}

/**
 * Returns a bright colour that is far from those of the next labels, and none for the background.
 * @param {number | bigint} label
 */
function generated(label) {
  if (!label || !Number.isInteger(Number(label))) return [0, 0, 0, 0];
  const hue = Number(BigInt.asUintN(64, BigInt(label) * 0x9e3779b97f4a7c15n) >> 48n) / 2 ** 16; // the golden ratio
  return [...[0, 1, 2].map((third) => 165 + 130 * Math.cos(2 * Math.PI * (hue - third / 3))), 255];
}

/**
 * Returns the layers of an image, from the bottom up.
 * @param {Image} image
 * @param {Map<number, Look>} chosen The looks that the user has changed, by layer.
 * @returns {Layer[]}
 */
export function layersOf(image, chosen) {
  const described = image.channels ?? [];
  const opening = described.filter(({ hidden }) => !hidden).slice(0, OPENING_CHANNELS);
  const channels = described.map((each, i) => {
    const look = { on: opening.includes(each), color: each.color, range: each.window ?? undefined, opacity: 1 };
    return new Channel(image, image.levels, i, each.name, look);
  });
  // A label image may have a plane for each channel.
  const labels = (image.overlays ?? []).flatMap(({ name, levels, colors }, place) => {
    const { shape, axes } = levels[0];
    const length = image.channel < 0 ? 1 : Math.min(shape[axes.indexOf(image.channel)] ?? 1, channels.length);
    return Array.from({ length }, (_, i) => {
      const look = { on: place < OPENING_LABELS && i === 0, color: "FFFFFF", range: undefined, opacity: channels.length ? 0.5 : 1 };
      return Object.assign(new Labels(image, levels, i, length > 1 ? `${name}, ${channels[i].name}` : name, look), { stated: colors });
    });
  });
  return [...channels, ...labels].map((layer, i) => Object.assign(layer, { look: chosen.get(i) ?? layer.look }));
}
