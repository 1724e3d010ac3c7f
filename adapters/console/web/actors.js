// The table of actors. The replica filters, sorts and pages it, so its size does not matter here.

import { getActors, Refusal } from "./api.js";
import { h } from "./dom.js";
import { duration, number, shortenIds, words } from "./format.js";
import { historyNote } from "./leadership.js";
import { linkTo, pageNumber, setParams } from "./route.js";
import { actorLink, boundToParam, empty, field, latestAnswer, notice, pageHeading, pager, stateBadge, stateTones, table } from "./widgets.js";

/**
 * @typedef {import("./types.js").Actor} Actor
 * @typedef {import("./types.js").ActorList} ActorList
 */

const pageSize = 50;
const filters = ["search", "kind", "namespace", "state", "minMailbox", "minRestarts", "minReconcileMs"];

/** @type {import("./types.js").Page<ActorList | Refusal>} */
export const actorsPage = {
  title: () => "Actors",
  load,
  view: (answer, { params }, overview, outdated) => [
    pageHeading("Actors", null, filters.some((name) => params.get(name)) && h("a.button", { href: linkTo("actors") }, "Clear the filters")),
    filterBar(params, overview),
    latestAnswer(outdated,
      answer instanceof Refusal ? notice("error", answer.message) : h("div.card.actors", results(answer, params), historyNote(overview))),
  ],
};

/** @param {import("./route.js").Route} route */
async function load({ params }) {
  const query = Object.fromEntries([...params].filter(([name]) => [...filters, "sort", "order"].includes(name)));
  try {
    return await getActors({ ...query, offset: `${(pageNumber(params.get("page")) - 1) * pageSize}`, limit: `${pageSize}` });
  } catch (error) {
    // The filters must stay on the page, for the bad one to be mended.
    if (error instanceof Refusal && error.status === 400) return error;
    throw error;
  }
}

/**
 * @param {URLSearchParams} params
 * @param {import("./types.js").Overview} overview
 */
function filterBar(params, overview) {
  /** @param {string} name */
  const bound = (name) => boundToParam(params, name);
  /** @type {(name: string, values: string[], label?: (value: string) => string) => import("./dom.js").Content} */
  const choice = (name, values, label = String) =>
    // A shared link may name something that has no actors now.
    h("select", bound(name), [...new Set(["", ...values, params.get(name) ?? ""])].map((value) =>
      h("option", { key: value, value }, value ? label(value) : "Any")));
  /** @param {string} name */
  const minimum = (name) => h("input", { ...bound(name), type: "number", min: 0, placeholder: "0" });
  return h("div.filters", { role: "search" },
    field("Search", h("input", { ...bound("search"), type: "search", placeholder: "Part of a name", spellcheck: "false" }), "wide"),
    field("Kind", choice("kind", overview.kinds.map((each) => each.kind))),
    field("Namespace", choice("namespace", overview.namespaces)),
    field("State", choice("state", [...stateTones.keys()], words)),
    field("Mailbox ≥", minimum("minMailbox"), "narrow"),
    field("Restarts ≥", minimum("minRestarts"), "narrow"),
    field("Reconcile ms ≥", minimum("minReconcileMs"), "narrow"));
}

/**
 * @param {ActorList} list
 * @param {URLSearchParams} params
 */
function results({ actors, total }, params) {
  if (total === 0) return empty("No actor matches.", "Loosen a filter, or clear them all.");
  const position = { page: pageNumber(params.get("page")), size: pageSize, total, hasKeys: true };
  return [
    table(actors, (actor) => actor.id, columns(params)),
    pager(position, (page) => setParams({ page: page === 1 ? "" : `${page}` })),
  ];
}

/**
 * @param {URLSearchParams} params
 * @returns {import("./widgets.js").Column<Actor>[]}
 */
function columns(params) {
  /** @type {(sort: string, label: string, firstOrder?: string) => {title: import("./dom.js").Content, label: string, sorted?: string}} */
  const sortable = (sort, label, firstOrder = "asc") => {
    const order = (params.get("sort") || "id") === sort ? params.get("order") || "asc" : undefined;
    const next = order ? (order === "asc" ? "desc" : "asc") : firstOrder;
    return {
      title: h("button.sort", { onclick: () => setParams({ sort, order: next, page: "" }) }, label),
      label,
      sorted: order && (order === "asc" ? "ascending" : "descending"),
    };
  };
  /** @type {(value: number, tone?: string) => import("./dom.js").Content} */
  const tally = (value, tone) => h("span", { class: value === 0 ? "faint" : tone }, number(value));
  return [
    { ...sortable("id", "Actor"), class: "name", cell: nameCell },
    { ...sortable("kind", "Kind"), class: "label optional", cell: (actor) => actor.kind },
    { ...sortable("namespace", "Namespace"), class: "label optional", cell: (actor) => actor.namespace },
    { ...sortable("state", "State"), class: "state", cell: (actor) => stateBadge(actor.state) },
    { ...sortable("mailbox", "Mailbox", "desc"), class: "number", cell: (actor) => tally(actor.mailbox) },
    { ...sortable("reconciles", "Reconciles", "desc"), class: "number", cell: (actor) => tally(actor.reconciles) },
    { ...sortable("errors", "Errors", "desc"), class: "number", cell: (actor) => tally(actor.errors, "error") },
    { ...sortable("restarts", "Restarts", "desc"), class: "number", cell: (actor) => tally(actor.restarts, "warning") },
    { ...sortable("reconcileMs", "Last took", "desc"), class: "number", cell: ({ reconcileMs }) => (reconcileMs ? duration(reconcileMs) : null) },
  ];
}

/** @param {Actor} actor */
function nameCell({ id, state, remark, lastError }) {
  const note = state === "backing_off" ? lastError : remark;
  return [actorLink(id, id, { "data-row": true }), note && h("p.muted", { title: note }, shortenIds(note))];
}
