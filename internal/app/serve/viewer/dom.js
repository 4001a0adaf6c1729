// Builds elements. Strings become text nodes, so nothing from a store is ever parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== null && child !== undefined));
  return parent;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(heading: string, reasons: string[], again?: () => unknown) => HTMLElement} */
export function problem(heading, reasons, again) {
  const button = again && el("button", { onclick: again }, "Try again");
  return el("div", { className: "problem", role: "alert" }, el("b", {}, heading), ...reasons.map((text) => el("p", {}, text)), button);
}

/** @type {(label: string, choices: string[], chosen: number, choose: (i: number) => void) => HTMLSelectElement} */
export function menu(label, choices, chosen, choose) {
  const select = el("select", { name: label, ariaLabel: label }, ...choices.map((text) => el("option", {}, text)));
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  return select;
}

/** @type {(label: string, title: string, on: boolean, set: (on: boolean) => void) => HTMLButtonElement} */
export function toggle(label, title, on, set) {
  const button = el("button", { name: label, title, ariaPressed: String(on) }, label);
  button.onclick = () => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    set(button.ariaPressed === "true");
  };
  return button;
}
