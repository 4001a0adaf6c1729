// An image with levels as one picture. The camera looks at the finest level, and the zoom picks the one that is drawn.

import { byId, el, fill } from "./dom.js";
import { nameOf, ordinal } from "./format.js";
import { Channel, layersOf } from "./layers.js";
import { Legend } from "./legend.js";
import { Plot } from "./plot.js";
import { Probe } from "./probe.js";
import { aspectOf, ScaleBar } from "./ruler.js";
import { Tiles } from "./tiles.js";

/** @import {Image} from "./api.js" */
/** @import {Explorer, Shown} from "./explorer.js" */
/** @import {Layer} from "./layers.js" */
/** @import {Tile} from "./tiles.js" */

/** How long the last plane stays, in milliseconds, while the next has arrived only in part. */
const LINGER = 400;

/** The most tiles of other levels that stand in for those of a layer that are on their way. */
const MAX_STAND_INS = 64;

export class PyramidPlot extends Plot {
  #tiles = new Tiles((tile) => this.#arrived(tile));
  /** The position whose plane is drawn. */
  #at = [...this.state.at];
  /** @type {{at: number[], shown: Shown, since: number} | undefined} */
  #next;
  #image;
  #layers;
  #legend;
  #probe;
  #bar;

  /**
   * @param {Explorer} explorer
   * @param {Image} image
   * @param {AbortSignal} signal Ends when the page shows something else.
   */
  constructor(explorer, image, signal) {
    super(explorer, image.plane.toReversed());
    const [x, y] = this.axes.map((axis) => image.axes[axis]);
    this.camera.stretch = false;
    this.camera.aspect = [1, aspectOf(x, y)];
    this.#image = image;
    this.#layers = layersOf(image, this.state.looks);
    this.#probe = new Probe(explorer, signal, () => this.pointed());
    this.#bar = new ScaleBar(x);
    this.element.append(this.#bar.element);
    this.#legend = new Legend(explorer, this.#layers, (channel) => this.#fitWindow(channel));
    // Beside the picture, it takes none of its height.
    fill(byId("legend"), el("h2", {}, "Channels and labels"), this.#legend.element, ...(image.remarks ?? []).map((text) => el("p", { className: "remark" }, text)));
    signal.addEventListener("abort", () => {
      fill(byId("legend"));
      void this.#tiles.want([]);
    });
  }

  /** @override */
  get opensSmall() {
    return false;
  }

  /**
   * @override
   * @param {number} axis
   */
  needsSlider(axis) {
    return super.needsSlider(axis) && axis !== this.#image.channel && this.explorer.axes[axis].length > 1;
  }

  get #on() {
    return this.#layers.filter(({ look }) => look.on);
  }

  /**
   * Returns the tiles of a layer that are in view.
   * @type {(layer: Layer, at: number[]) => Tile[]}
   */
  #inView = (layer, at) => {
    const [spans, scales] = [[0, 1].map((k) => this.camera.span(k)), [0, 1].map((k) => this.camera.scale(k))];
    return layer.patches(at, spans, scales, this.#on.length).map((patch) => this.#tiles.get(layer, patch));
  };

  /**
   * @override
   * @param {Shown} shown
   * @param {AbortSignal} signal
   */
  async read(shown, signal) {
    if (!this.canvas.isConnected) return;
    const at = [...this.state.at];
    if (this.#next?.shown.slice !== shown.slice) this.#next = { at, shown, since: performance.now() };
    // The middle comes first, with all its layers.
    /** @param {Tile} tile */
    const distance = ({ edges }) => Math.hypot(...edges.map(([from, to], k) => this.camera.toScreen(k, (from + to) / 2) - this.camera.middle[k]));
    const wanted = this.#on.flatMap((layer) => this.#inView(layer, at)).sort((a, b) => distance(a) - distance(b));
    this.explorer.say(this.#resolution(wanted.find(({ layer }) => layer === this.#on[0])));

    // Requests outlive this read if the next wants the same tiles.
    await Promise.race([this.#tiles.want(wanted), new Promise((stop) => signal.addEventListener("abort", stop))]);
    if (signal.aborted || !this.canvas.isConnected) return;
    this.#turn();
    this.draw();
    const failed = wanted.find((tile) => tile.failure || tile.frame?.damage);
    if (failed && !wanted.some((tile) => tile.frame)) throw new Error(failed.failure);
    if (!failed) return;
    this.explorer.reportDamage(failed.frame?.damage ?? failed.failure, () => {
      this.#tiles.forgetDamage();
      this.#probe.samples.forget();
    });
  }

  /**
   * Says what the picture is made of.
   * @param {Tile | undefined} tile
   */
  #resolution(tile) {
    if (!tile) return "";
    const { levels } = tile.layer;
    const step = Math.max(...tile.region.step);
    const size = Math.max(...tile.level.size);
    const level = tile.level === levels[0] ? "Finest level" : `Level ${nameOf(tile.level.path)}, 1:${Number(size.toPrecision(3))}`;
    return step > 1 ? `${level} · Every ${ordinal(step)} pixel` : level;
  }

  /** @param {Tile} tile */
  #arrived({ layer, frame }) {
    if (layer instanceof Channel) layer.see(frame?.range);
    if (!this.shown || performance.now() > (this.#next?.since ?? 0) + LINGER) this.#turn();
    this.redraw();
  }

  /** Goes on to the plane that is being read. */
  #turn() {
    if (this.#next) [this.#at, this.shown] = [this.#next.at, this.#next.shown];
    this.explorer.dim();
  }

  /** @param {Channel} channel */
  #fitWindow(channel) {
    channel.seen = undefined;
    for (const { frame } of this.#inView(channel, this.#at)) channel.see(frame?.range);
  }

  /**
   * Returns the tiles of other levels that show the same plane, the coarsest first.
   * @param {Layer} layer
   */
  #standIns(layer) {
    /** @param {Tile} tile */
    const showsView = ({ level, region, edges }) =>
      level.planeAt(layer.at(this.#at))?.every((position, axis) => level.axes.includes(axis) || position === region.start[axis]) &&
      edges.every(([from, to], k) => from < this.camera.span(k)[1] && to > this.camera.span(k)[0]);
    /** @param {Tile} tile */
    const coarseness = ({ level, region }) => level.size[0] * region.step[level.axes[0]];
    const tiles = [...this.#tiles].filter((tile) => tile.layer === layer && tile.frame && showsView(tile));
    return tiles.sort((a, b) => coarseness(b) - coarseness(a)).slice(0, MAX_STAND_INS);
  }

  /** @override */
  paint() {
    const { pen, camera, state } = this;
    const { left, top, width, height } = camera.box;
    /** @param {Tile} tile */
    const lacking = (tile) => !tile.frame && !tile.failure;
    const layers = this.#on.map((layer) => {
      const own = this.#inView(layer, this.#at);
      return { layer, own, tiles: [...(own.some(lacking) ? this.#standIns(layer) : []), ...own.filter((tile) => !lacking(tile))] };
    });
    const own = layers.flatMap((each) => each.own);

    pen.save();
    pen.beginPath();
    pen.rect(left, top, width, height);
    pen.clip();
    pen.fillStyle = own.some(lacking) ? this.hatching() : "#000";
    pen.fill();
    pen.fillStyle = "#000";
    for (const { edges } of layers.flatMap(({ tiles }) => tiles)) pen.fillRect(...this.#rectOf(edges));
    // A finer tile replaces a coarser one, and only then does the layer blend with those below.
    for (const { layer, tiles } of layers) {
      this.blend(layer.blending, layer.look.opacity, (sheet) => {
        for (const { edges, bitmap } of tiles) {
          sheet.clearRect(...this.#rectOf(edges));
          if (bitmap) sheet.drawImage(bitmap, ...this.#rectOf(edges));
        }
      });
    }
    const damaged = own.filter((tile) => tile.failure || tile.mask);
    if (damaged.length) {
      this.paintDamage((sheet) => {
        for (const { edges, mask } of damaged) {
          if (mask) sheet.drawImage(mask, ...this.#rectOf(edges));
          else sheet.fillRect(...this.#rectOf(edges));
        }
      });
    }
    if (state.picked) this.paintMark(state.at);
    pen.restore();

    this.axes.forEach((axis, k) => this.paintAxis(k, this.explorer.axes[axis]));
    this.#bar.show(camera);
    this.#legend.show();
  }

  /**
   * Returns the edges of a tile on the screen. They lie between its pixels, so that no seam shows.
   * @param {number[][]} edges
   * @returns {[x: number, y: number, width: number, height: number]}
   */
  #rectOf(edges) {
    const [[left, right], [top, bottom]] = edges.map((ends, k) => ends.map((at) => Math.round(this.camera.toScreen(k, at) * devicePixelRatio) / devicePixelRatio));
    return [left, top, right - left, bottom - top];
  }

  /**
   * @override
   * @param {number[]} pixel
   */
  positionAt(pixel) {
    const at = [...this.#at];
    for (const [k, axis] of this.axes.entries()) {
      const position = this.camera.toPlane(k, pixel[k]);
      const [from, to] = this.camera.span(k);
      if (position < from || position >= to) return undefined;
      at[axis] = Math.floor(position);
    }
    return at;
  }

  /**
   * Only the readout changes, and the layers are slow to blend without a graphics card.
   * @override
   */
  pointed() {
    if (this.canvas.isConnected) this.showReading();
  }

  /** @override */
  showReading() {
    const picked = this.state.picked ? this.#at.map((position, axis) => (this.axes.includes(axis) ? this.state.at[axis] : position)) : undefined;
    this.#probe.show((this.pointer && this.positionAt(this.pointer)) ?? picked, this.#on);
  }
}
