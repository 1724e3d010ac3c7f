// Pieces that several pages use.

import { h } from "./dom.js";
import { number, relativeTime, shortenIds, words } from "./format.js";
import { linkToActor, setParams } from "./route.js";

/** @typedef {import("./dom.js").Content} Content */

/** Each state of an actor, and its colour. */
export const stateTones = new Map([
  ["starting", "busy"],
  ["idle", "quiet"],
  ["reconciling", "busy"],
  ["backing_off", "warning"],
  ["held", "held"],
  ["restarting", "warning"],
  ["quarantined", "error"],
]);

export const none = h("span.faint", "–");

/** @type {(tone: string | undefined, text: string) => Content} */
export const badge = (tone, text) => h("span.badge", { class: tone }, text);

/** @param {string} state */
export const stateBadge = (state) => badge(stateTones.get(state), words(state));

/** @type {(id: string, text?: string, props?: import("./dom.js").Props) => Content} */
export const actorLink = (id, text = id, props = {}) => h("a", { href: linkToActor(id), title: id, ...props }, shortenIds(text));

/** @type {(route: string, kind: string | null) => Content} */
export const routeLink = (route, kind) => [actorLink(`${kind}/${route}`, route, { "data-row": true }), kind !== "HTTPRoute" && h("span.muted", ` ${kind}`)];

/** @type {(time: string | null, now: string) => Content} */
export const when = (time, now) => (time ? h("time", { datetime: time, title: time }, relativeTime(time, now)) : none);

/** @type {(title: Content, summary?: Content, ...controls: Content[]) => Content} */
export const pageHeading = (title, summary, ...controls) =>
  h("div.page-heading", h("div", h("h1", title), summary && h("p.muted", summary)), h("div.controls", controls));

/** @type {(title: string, aside: Content, ...content: Content[]) => Content} */
export const card = (title, aside, ...content) =>
  h("section.card", { "aria-label": title }, h("header", h("h2", title), h("div.aside", aside)), content);

/** @type {(tone: string, ...content: Content[]) => Content} */
export const notice = (tone, ...content) => h("div.notice", { class: tone }, content);

/** @type {(title: string, ...advice: Content[]) => Content} */
export const empty = (title, ...advice) => h("div.empty", h("strong", title), advice.length > 0 && h("p", advice));

/** @param {[label: string, value: Content][]} pairs */
export const facts = (pairs) =>
  h("dl.facts", pairs.map(([label, value]) => h("div", { key: label }, h("dt", label), h("dd", value ?? none))));

/**
 * @template Row
 * @typedef {object} Column
 * @property {Content} title
 * @property {(row: Row) => Content} cell
 * @property {string} [label] Names each cell on a narrow screen, if the title is not a text.
 * @property {string} [class] `number` aligns right; `optional` is dropped on a narrow screen.
 * @property {string} [sorted]
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => string} keyOf
 * @param {Column<Row>[]} columns
 */
export function table(rows, keyOf, columns) {
  const headings = columns.map((column) => h("th", { scope: "col", class: column.class, "aria-sort": column.sorted }, column.title));
  /** @param {Row} row */
  const cells = (row) => columns.map((column) =>
    h("td", { class: column.class, "data-label": column.label ?? column.title }, column.cell(row) ?? none));
  return h("div.scroller",
    h("table", h("thead", h("tr", headings)), h("tbody", rows.map((row) => h("tr", { key: keyOf(row) }, cells(row))))));
}

/**
 * @param {{page: number, size: number, total: number, hasKeys?: boolean}} position
 * @param {(page: number) => void} turnTo
 */
export function pager({ page, size, total, hasKeys }, turnTo) {
  const last = Math.max(1, Math.ceil(total / size));
  /** @type {(label: string, target: number, key?: string) => Content} */
  const button = (label, target, key) =>
    // A disabled button would lose the focus on reaching the last page.
    h("button", { "aria-disabled": target === page, "aria-keyshortcuts": hasKeys && key ? key : null, onclick: () => turnTo(target) }, label);
  const range = page > last ? "None" : `${number((page - 1) * size + 1)}–${number(Math.min(page * size, total))}`;
  return h("div.pager",
    h("span.muted", `${range} of ${number(total)}`),
    (last > 1 || page > 1) && h("div.controls",
      button("First", 1),
      button("Previous", Math.min(Math.max(page - 1, 1), last), "["),
      button("Next", Math.min(page + 1, last), "]"),
      button("Last", last)));
}

/** @type {(label: string, control: Content, size?: string) => Content} */
export const field = (label, control, size) => h("label.field", { class: size }, h("span", label), control);

/**
 * The properties of a filter's control, which keeps its value in the hash.
 * @param {URLSearchParams} params
 * @param {string} name
 */
export const boundToParam = (params, name) => ({
  name,
  value: params.get(name) ?? "",
  oninput: (/** @type {{target: HTMLInputElement}} */ { target }) => setParams({ [name]: target.value, page: "" }),
});

/**
 * Holds what answers the page's parameters. The answer to earlier ones stays, dimmed, only while the new one is on its way.
 * @type {(outdated: import("./types.js").Outdated, content: Content) => Content}
 */
export const latestAnswer = (outdated, content) =>
  h("div.stack", { "aria-busy": outdated === "loading" },
    outdated === "lost" ? h("div.card", empty("There is no answer to this yet.", "The replica could not be asked.")) : content);

/** @type {(name: string) => HTMLDialogElement | null} */
export const dialogNamed = (name) => /** @type {HTMLDialogElement | null} */ (document.querySelector(`dialog.${name}`));
