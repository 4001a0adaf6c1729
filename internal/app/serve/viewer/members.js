// The members of groups, as a tree and as cards. A group is listed only when it is opened.

import * as api from "./api.js";
import { el, messageOf } from "./dom.js";
import { nameOf, shapeText } from "./format.js";
import { linkTo } from "./state.js";

/** @import {Summary} from "./api.js" */

/**
 * Appends a page of a group's members to a list, and a button for the next.
 * @param {HTMLElement} list
 * @param {string} path
 * @param {(member: Summary) => HTMLElement} item
 * @param {AbortSignal} [signal]
 */
async function appendMembers(list, path, item, signal, from = 0) {
  list.ariaBusy = "true";
  try {
    const { members, more } = await api.members(path, from, signal);
    list.append(...members.map(item));
    if (!members.length && !from) list.append(el("li", { className: "note" }, "No members"));
    if (more) {
      const next = el("li", { className: "note" }, el("button", {}, `${more} more…`));
      next.onclick = () => {
        next.remove();
        void appendMembers(list, path, item, signal, from + members.length);
      };
      list.append(next);
    }
  } catch (error) {
    const note = el("li", { className: "note" }, messageOf(error), " ");
    const again = () => {
      note.remove();
      void appendMembers(list, path, item, signal, from);
    };
    note.append(el("button", { onclick: again }, "Try again"));
    list.append(note);
  }
  list.ariaBusy = "false";
}

/** @param {Summary} member */
function icon({ kind, shape, unreadable }) {
  const looks = unreadable.length ? "broken" : kind === "array" && (shape?.length ?? 0) < 2 ? "line" : kind;
  return el("i", { className: `icon ${looks}` });
}

/** @type {(path: string, signal: AbortSignal) => HTMLElement} */
export function cards(path, signal) {
  /** @param {Summary} member */
  const card = (member) => {
    const lengths = member.shape?.map((length, axis) => `${member.dimensions?.[axis] ?? ""} ${length}`.trim());
    const facts = lengths ? `${lengths.join(" × ") || "scalar"} · ${member.type}` : member.kind;
    const name = el("b", {}, icon(member), nameOf(member.path));
    return el("li", {}, el("a", { href: linkTo(member.path) }, name, el("p", {}, member.unreadable[0] ?? member.title), el("small", {}, facts)));
  };
  const list = el("ul", { className: "cards" });
  void appendMembers(list, path, card, signal);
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
    root.append(this.#item({ path: "", kind: "group", title: "", units: "", shape: null, type: "", dimensions: null, unreadable: [] }, name));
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
      if (open) await (listed ??= appendMembers(list, member.path, (each) => this.#item(each)));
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
