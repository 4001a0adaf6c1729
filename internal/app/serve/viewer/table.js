// A page of exact values, for any type.

import * as api from "./api.js";
import { el, fill } from "./dom.js";

/** @import {Texts} from "./api.js" */
/** @import {Explorer, Shown} from "./explorer.js" */

const ROWS = 50;
const COLUMNS = 20;

/** @type {(page: Texts, i: number) => HTMLElement} */
function cell({ texts, lost }, i) {
  if (lost?.includes(i)) return el("td", { className: "damaged", title: "Damaged" });
  return texts[i] === null ? el("td", { className: "missing", title: "Missing" }) : el("td", {}, texts[i]);
}

export class Table {
  element = el("div", { className: "table", tabIndex: 0 });

  /** @type {number[]} */
  axes = [];

  /** @type {Shown | undefined} */
  shown;

  /** @type {Texts | undefined} */
  #page;
  #explorer;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.#explorer = explorer;
  }

  /** Every axis has one, which sets the table's first row or column. */
  needsSlider() {
    return true;
  }

  refresh() {
    const { state, axes, node } = this.#explorer;
    this.#explorer.load(async (signal) => {
      const [region, shown] = [this.#explorer.point(), { slice: this.#explorer.slice, raw: state.raw }];
      for (const [axis, most] of [[state.x, COLUMNS], [state.y, ROWS]]) {
        if (axes[axis]) region.count[axis] = Math.min(most, axes[axis].length - state.at[axis]);
      }
      this.#page = await api.texts(node.path, region, shown.raw, signal);
      if (!this.element.isConnected) return;
      this.shown = shown;
      this.#explorer.dim();
      this.#explorer.report(region, this.#page);
      this.redraw();
    });
  }

  redraw() {
    const page = this.#page;
    if (!page) return;
    const { start, count, texts } = page;
    const { state: { x, y }, axes } = this.#explorer;
    if (!axes.length) return void fill(this.element, el("p", { className: "scalar" }, texts[0] ?? "missing"));

    const [rows, columns] = [count[y], x === y ? 1 : count[x]];
    const [across, down] = x > y ? [1, columns] : [rows, 1];
    /** @type {(length: number, make: (i: number) => HTMLElement) => HTMLElement[]} */
    const times = (length, make) => Array.from({ length }, (_, i) => make(i));
    const names = times(columns, (i) => el("th", { scope: "col" }, x === y ? "value" : axes[x].label(start[x] + i)));
    const corner = el("th", {}, x === y ? axes[y].name : `${axes[y].name} ╲ ${axes[x].name}`);
    const body = times(rows, (row) =>
      el("tr", {}, el("th", { scope: "row" }, axes[y].label(start[y] + row)), ...times(columns, (i) => cell(page, row * down + i * across))),
    );
    return void fill(this.element, el("table", {}, el("thead", {}, el("tr", {}, corner, ...names)), el("tbody", {}, ...body)));
  }
}
