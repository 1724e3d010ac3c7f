// Keyboard shortcuts. A control claims a key by naming it in aria-keyshortcuts, and joins the rows that
// j and k walk through by having data-row.

import { h } from "./dom.js";
import { linkTo } from "./route.js";
import { dialogNamed } from "./widgets.js";

const shortcuts = [
  [["1", "2", "3", "4", "5"], "Go to a page"],
  [["/"], "Search the actors"],
  [["j", "k"], "Next or previous row. On a row, ↓ and ↑ do the same"],
  [["Enter"], "Open the row"],
  [["→", "←"], "Unfold or fold a branch of the tree"],
  [["[", "]"], "Previous or next page of the actors"],
  [["s"], "Switch the timeline's scale"],
  [["p"], "Pause or resume updates"],
  [["t"], "Switch between light and dark"],
  [["Esc"], "Leave a field, or close this list"],
  [["?"], "Show this list"],
];

let isSearchWanted = false;

export const showShortcuts = () => dialogNamed("help")?.showModal();

export const shortcutsDialog = () =>
  h("dialog.card.help", { "aria-label": "Keyboard shortcuts" },
    h("header", h("h2", "Keyboard shortcuts"), h("button", { onclick: () => dialogNamed("help")?.close() }, "Close")),
    h("dl.shortcuts", shortcuts.map(([keys, effect]) => [h("dt", [...keys].map((key) => h("kbd", key))), h("dd", effect)])));

/** @param {KeyboardEvent} event */
export function handleKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input, textarea, select")) {
    if (event.key !== "Escape") return;
    target.blur();
    event.preventDefault(); // A search field would also clear itself.
  } else if (obey(event.key, target)) {
    event.preventDefault();
  }
}

/**
 * @param {string} key
 * @param {HTMLElement} target
 * @returns {boolean} Whether the key meant something.
 */
function obey(key, target) {
  const isOnRow = target.matches("[data-row]");
  if (key === "j" || (isOnRow && key === "ArrowDown")) return moveByRows(target, 1);
  if (key === "k" || (isOnRow && key === "ArrowUp")) return moveByRows(target, -1);
  if (key === "/") {
    isSearchWanted = true;
    if (!focusSearchIfWanted()) location.hash = linkTo("actors");
    return true;
  }
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (control instanceof HTMLElement) control.click();
  return control !== null;
}

/**
 * @param {HTMLElement} from
 * @param {1 | -1} step
 */
function moveByRows(from, step) {
  const rows = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-row]"))];
  rows[Math.max(rows.indexOf(from) + step, 0)]?.focus();
  return rows.length > 0;
}

/** The search field may appear only once its page has loaded. */
export function focusSearchIfWanted() {
  const search = document.querySelector("input[type=search]");
  if (!isSearchWanted || !(search instanceof HTMLInputElement)) return false;
  isSearchWanted = false;
  search.focus();
  search.select();
  return true;
}
