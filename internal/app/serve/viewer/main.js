// The page: it shows the node that the URL's fragment names.

import * as api from "./api.js";
import { details } from "./details.js";
import { byId, el, fill, messageOf, problem } from "./dom.js";
import { Explorer } from "./explorer.js";
import { nameOf } from "./format.js";
import { cards, Tree } from "./members.js";
import { firstImage, parts } from "./plate.js";
import { currentPath, fragment, linkTo } from "./state.js";

/** @import {Description, Image, Site} from "./api.js" */

let shown = new AbortController();

/** @type {(site: Site, tree: Tree) => Promise<void>} */
async function show(site, tree) {
  shown.abort();
  const { signal } = (shown = new AbortController());
  const path = currentPath();
  document.title = `${nameOf(path) || site.name} · gozarr`;
  void tree.reveal(path);
  try {
    const node = await api.node(path, signal);
    const first = fragment().has("first") && !node.isImage && (await firstImage(node, signal));
    if (first) return location.replace(linkTo(first));
    const main = await content(site, node, signal);
    fill(byId("details"), ...details(node));
    fill(byId("main"), heading(site, path, node), main);
  } catch (error) {
    if (signal.aborted) return;
    fill(byId("details"));
    fill(byId("main"), heading(site, path), problem("This node cannot be opened", [messageOf(error)], () => show(site, tree)));
  }
}

/** @type {(site: Site, path: string, node?: Description) => HTMLElement} */
function heading(site, path, node) {
  const names = path ? ["", ...path.split("/")] : [""];
  const above = names.slice(0, -1).map((name, i) => el("a", { href: linkTo(names.slice(1, i + 1).join("/")) }, name || site.name));
  const caption = [node?.title, node?.units].filter(Boolean).join(" · ");
  return el("header", {}, el("h1", {}, ...above, el("span", {}, nameOf(path) || site.name)), el("p", {}, caption));
}

/** @type {(site: Site, node: Description, signal: AbortSignal) => Promise<HTMLElement>} */
async function content(site, node, signal) {
  if (node.unreadable.length) return el("div", {}, problem(`This ${node.kind} cannot be read`, node.unreadable), el("pre", {}, node.document));
  if (node.image && !fragment().has("members")) return explore(site, await finestLevel(node.image, signal), signal);
  if (node.kind !== "group") return explore(site, node, signal);
  const wrong = node.noImage !== "" && problem("This group cannot be shown as an image", [node.noImage]);
  return el("div", { className: "group-page" }, wrong, parts(node), cards(node.path, signal));
}

/** @type {(site: Site, node: Description, signal: AbortSignal) => HTMLElement} */
function explore(site, node, signal) {
  if (node.shape?.includes(0)) return el("p", { className: "empty" }, `This ${node.image ? "image" : "array"} has no elements.`);
  return new Explorer(node, site.colormaps, signal).element;
}

/**
 * Describes the array that an image's Line and Table show. The line goes through time, or else through depth.
 * @type {(image: Image, signal: AbortSignal) => Promise<Description>}
 */
async function finestLevel(image, signal) {
  const [{ path, shape }, [y, x]] = [image.levels[0], image.plane];
  const along = shape.findIndex((length, axis) => length > 1 && axis !== image.channel && axis !== y);
  return { ...(await api.node(path, signal)), image, shape, opening: [y, x, along < 0 ? x : along] };
}

function offerThemes() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    document.documentElement.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  byId("theme").onclick = () => {
    // Going back to the system's theme follows it again.
    const dark = document.documentElement.dataset.theme !== "dark";
    if (dark === system.matches) localStorage.removeItem("theme");
    else localStorage.setItem("theme", dark ? "dark" : "light");
    apply();
  };
  system.onchange = apply;
  apply();
}

try {
  offerThemes();
  byId("address").textContent = new URL("data", location.href).href;
  const site = await api.site();
  const tree = new Tree(byId("tree"), site.name);
  addEventListener("hashchange", () => show(site, tree));
  await show(site, tree);
} catch (error) {
  fill(byId("main"), problem("The viewer could not start", [messageOf(error)], () => location.reload()));
}
