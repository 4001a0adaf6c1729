// The members of groups, as a tree and as cards. A group is listed only when it is opened.

import * as api from "./api.js";
import { el, messageOf } from "./dom.js";
import { counted, nameOf, shapeText } from "./format.js";
import { fragment, linkTo } from "./state.js";

/** @import {Summary} from "./api.js" */

/** A group with more members gets a filter. */
const FEW = 20;

/** Fills a list with a group's members, a page at a time. */
class Listing {
  #field = el("input", { type: "search", ariaLabel: "Filter the members", autocomplete: "off" });
  #filter = el("li", { className: "filter", hidden: true }, this.#field);
  #request = new AbortController();
  #list;
  #path;
  #item;

  /**
   * @param {HTMLElement} list
   * @param {string} path
   * @param {(member: Summary) => HTMLElement} item
   * @param {{match: string, signal: AbortSignal, typed: (match: string) => void}} [page] For a list that belongs to one page.
   */
  constructor(list, path, item, page) {
    this.#list = list;
    this.#path = path;
    this.#item = item;
    list.append(this.#filter);
    page?.signal.addEventListener("abort", () => this.#request.abort());
    this.#field.value = page?.match ?? "";
    this.#field.oninput = () => {
      page?.typed(this.#field.value);
      void this.load();
    };
  }

  /** Appends the members from one on, and a button for the next. The first page replaces all. */
  async load(from = 0) {
    this.#request.abort();
    const [list, { signal }, match] = [this.#list, (this.#request = new AbortController()), this.#field.value];
    /** @type {(text: string, label?: string, next?: number) => HTMLElement} */
    const note = (text, label, next) => el("li", { className: "note" }, text, label && el("button", { onclick: () => this.load(next) }, label));
    let items;
    list.ariaBusy = "true";
    try {
      const { members, more, total } = await api.members(this.#path, from, match, signal);
      items = members.map(this.#item);
      if (!members.length && !from) items.push(note(total ? "No member matches" : "No members"));
      if (more) items.push(note("", `${more} more…`, from + members.length));
      this.#field.placeholder = `Filter ${counted(total, "member")}`;
      this.#filter.hidden = total <= FEW && !match;
    } catch (error) {
      items = [note(`${messageOf(error)} `, "Try again", from)];
    }
    if (signal.aborted) return;
    for (const old of [...list.children]) if (from ? old.className === "note" : old !== this.#filter) old.remove();
    list.append(...items);
    list.ariaBusy = "false";
  }
}

/** @param {Summary} member */
function icon({ kind, isImage, shape, unreadable }) {
  const looks = unreadable.length ? "broken" : isImage ? "image" : kind === "array" && (shape?.length ?? 0) < 2 ? "line" : kind;
  return el("i", { className: `icon ${looks}` });
}

/** @type {(path: string, signal: AbortSignal) => HTMLElement} */
export function cards(path, signal) {
  /** @param {Summary} member */
  const card = (member) => {
    const lengths = member.shape?.map((length, axis) => `${member.dimensions?.[axis] ?? ""} ${length}`.trim());
    const facts = lengths ? `${lengths.join(" × ") || "scalar"} · ${member.type}` : member.isImage ? "image" : member.kind;
    const name = el("b", {}, icon(member), nameOf(member.path));
    return el("li", {}, el("a", { href: linkTo(member.path) }, name, el("p", {}, member.unreadable[0] ?? member.title), el("small", {}, facts)));
  };
  const list = el("ul", { className: "cards" });
  /** @param {string} match */
  const typed = (match) => history.replaceState(null, "", linkTo(path, { members: match }));
  void new Listing(list, path, card, { match: fragment().get("members") ?? "", signal, typed }).load();
  return list;
}

export class Tree {
  /** @type {Map<string, {link: HTMLElement, expand: (open: boolean) => Promise<void>}>} */
  #rows = new Map();
  #root;
  #wanted = "";

  /**
   * @param {HTMLElement} root
   * @param {string} name
   */
  constructor(root, name) {
    this.#root = root;
    root.append(this.#item({ path: "", kind: "group", isImage: false, title: "", units: "", shape: null, type: "", dimensions: null, unreadable: [] }, name));
  }

  /**
   * Opens the groups down to a node, and marks it.
   * @param {string} path
   */
  async reveal(path) {
    this.#wanted = path;
    const names = path.split("/");
    for (let depth = 0; depth <= names.length; depth++) await this.#rows.get(names.slice(0, depth).join("/"))?.expand(true);
    if (this.#wanted !== path) return;
    for (const [at, { link }] of this.#rows) link.ariaCurrent = at === path ? "page" : null;
    this.#rows.get(path)?.link.scrollIntoView({ block: "nearest" });
  }

  /** @type {(member: Summary, name?: string) => HTMLElement} */
  #item = (member, name = nameOf(member.path)) => {
    const shape = member.shape && el("small", {}, shapeText(member.shape).replaceAll(" ", ""));
    const link = el("a", { href: linkTo(member.path), title: name }, icon(member), el("span", {}, name), shape);
    const list = el("ul", { hidden: true });
    const twist = el("button", { className: "twist", tabIndex: -1, ariaLabel: "Members", ariaExpanded: "false" });
    /** @type {Promise<void> | undefined} */
    let listed;
    /** @param {boolean} open */
    const expand = async (open) => {
      if (member.kind !== "group") return;
      list.hidden = !open;
      twist.ariaExpanded = String(open);
      if (open) await (listed ??= new Listing(list, member.path, (each) => this.#item(each)).load());
    };
    twist.onclick = () => expand(Boolean(list.hidden));
    link.onkeydown = (event) => {
      if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
      event.preventDefault();
      if (event.key === "ArrowLeft" || event.key === "ArrowRight") return expand(event.key === "ArrowRight");
      const links = [...this.#root.querySelectorAll("a")].filter((each) => each.offsetParent);
      return links[links.indexOf(link) + (event.key === "ArrowUp" ? -1 : 1)]?.focus();
    };
    this.#rows.set(member.path, { link, expand });
    return el("li", {}, member.kind === "group" && twist, link, list);
  };
}
