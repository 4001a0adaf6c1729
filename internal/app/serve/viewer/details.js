// The side panel: what the metadata says of a node.

import { el } from "./dom.js";
import { counted, product, rounded, shapeText, sizeText } from "./format.js";
import { symbolOf } from "./ruler.js";
import { linkTo } from "./state.js";

/** @import {Codec, Description, Image, Level} from "./api.js" */
/** @import {Child} from "./dom.js" */

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

/**
 * Lists the facts that are known, each with a remark below it.
 * @param {[name: string, value: string | null | undefined, remark?: string][]} rows
 */
function facts(...rows) {
  const known = rows.filter(([, value]) => value);
  return el("dl", {}, ...known.flatMap(([name, value, remark]) => [el("dt", {}, name), el("dd", {}, value, remark && el("small", {}, remark))]));
}

/** @type {(node: Description) => Child[]} */
export function details(node) {
  const attributes = node.attributes.flatMap(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]);
  return [
    ...(node.kind === "array" ? array(node) : [section("Group", facts(["Format", `Zarr v${node.format}`]))]),
    ...(node.image ? image(node.path, node.image) : []),
    node.unwritable.length > 0 && section("Cannot be written", ...node.unwritable.map((text) => el("p", {}, text))),
    section("Attributes", attributes.length ? el("dl", { id: "attributes" }, ...attributes) : el("small", {}, "None")),
  ];
}

/** @type {(path: string, image: Image) => Child[]} */
function image(path, { axes, levels, overlays }) {
  const lengths = axes.map(({ name, unit, step }, axis) => /** @type {[string, string]} */ ([name, `${levels[0].shape[axis]}${unit ? ` × ${rounded(step, step / 1000)} ${symbolOf(unit)}` : ""}`]));
  /** @type {(to: Level, name: string) => HTMLElement} */
  const link = (to, name) => el("li", {}, el("a", { href: linkTo(to.path) }, name), " ", el("small", {}, shapeText(to.shape)));
  const links = [...levels.map((level) => link(level, level.path.slice(path.length).replace(/^\//, ""))), ...(overlays ?? []).filter((each) => each.levels[0].path !== levels[0].path).map((each) => link(each.levels[0], each.name))];
  const members = el("li", {}, el("a", { href: linkTo(path, { members: "" }) }, "All members"));
  return [section("Axes", facts(...lengths)), section("Levels and labels", el("ul", { id: "levels" }, ...links, members))];
}

/** @type {(node: Description) => Child[]} */
function array(node) {
  const { shape, chunks, shards, itemSize } = node;
  /** @param {number[] | null} box */
  const size = (box) => (box && itemSize ? sizeText(product(box) * itemSize) : "");
  /** @type {(box: number[] | null, noun: string) => string} */
  const tiling = (box, noun) => {
    if (!box || !shape || node.unreadable.length) return "";
    if (!node.regular && (noun === "shard" || !shards)) return `the first ${noun}; others differ`;
    const count = product(shape.map((length, axis) => length && Math.ceil(length / box[axis])));
    return [counted(count, noun), size(box)].filter(Boolean).join(" of ");
  };
  const perShard = shards && chunks ? `, each with ${counted(product(shards) / product(chunks), "chunk")}` : "";
  return [
    section(
      "Array",
      facts(
        ["Shape", shape && shapeText(shape), node.dimensions?.map((name) => name || "–").join(" × ")],
        ["Type", node.type, size(shape) && `${size(shape)} in memory`],
        ["Fill value", node.fill],
        [node.readCodecs ? "Chunks" : "Grid", chunks && shapeText(chunks), tiling(chunks, "chunk")],
        ["Shards", shards ? shapeText(shards) : !node.unreadable.length ? "none" : "", tiling(shards, "shard") + perShard],
        ["Format", `Zarr v${node.format}`],
      ),
    ),
    node.readCodecs && section("Read chain", chain(node.readCodecs)),
    node.writeCodecs && section("Write chain", chain(node.writeCodecs)),
  ];
}

/**
 * @param {unknown} value
 * @returns {value is Codec[]}
 */
const isChain = (value) => Array.isArray(value) && value.length > 0 && value.every((item) => typeof item?.name === "string");

/** @type {(codecs: Codec[]) => HTMLElement} */
function chain(codecs) {
  const steps = codecs.map(({ name, configuration }) => {
    const settings = Object.entries(configuration ?? {});
    const plain = settings.filter(([, value]) => !isChain(value)).map(([key, value]) => `${key}:\u00a0${typeof value === "string" ? value : JSON.stringify(value)}`);
    const inner = settings.flatMap(([key, value]) => (isChain(value) ? [el("div", {}, el("small", {}, key), chain(value))] : []));
    return el("li", {}, el("code", {}, name), " ", el("small", {}, plain.join(", ")), ...inner);
  });
  return el("ol", { className: "chain" }, ...steps);
}
