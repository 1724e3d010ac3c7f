// The supervision tree. Only open branches are fetched, a page at a time. Small ones start open. The hash
// has a parameter for each branch that the reader has touched: its page number, or "closed".

import { getActors } from "./api.js";
import { h } from "./dom.js";
import { count, number, shortenIds } from "./format.js";
import { pageNumber, setParams } from "./route.js";
import { actorLink, empty, latestAnswer, pageHeading, pager, stateBadge } from "./widgets.js";

/**
 * @typedef {import("./types.js").Actor} Actor
 * @typedef {{parent: string, page: number, total: number, nodes: {actor: Actor, branch: Branch | null}[]}} Branch
 */

const pageSize = 50;
const smallBranch = 12;
const noParent = "none";

/**
 * The roots get a larger page, so that no supervisor is on a second one.
 * @type {(parent: string) => number}
 */
const pageSizeOf = (parent) => (parent === noParent ? 4 * pageSize : pageSize);

/** @type {import("./types.js").Page<Branch>} */
export const treePage = {
  title: () => "Supervision tree",
  load: ({ params }) => loadBranch(noParent, params),
  view: (roots, _route, _overview, outdated) => [
    pageHeading("Supervision tree", "A supervisor restarts a child that crashes, and quarantines one that keeps crashing."),
    latestAnswer(outdated, h("div.card.tree", roots.total === 0 ? empty("No actor has started yet.") : branchView(roots))),
  ],
};

/**
 * @param {string} parent
 * @param {URLSearchParams} params
 * @returns {Promise<Branch>}
 */
async function loadBranch(parent, params) {
  const page = pageNumber(params.get(parent));
  const size = pageSizeOf(parent);
  const { actors, total } = await getActors({ parent, offset: `${(page - 1) * size}`, limit: `${size}` });
  const supervisorsFirst = actors.toSorted((one, other) => Math.sign(other.children) - Math.sign(one.children));
  const nodes = supervisorsFirst.map(async (actor) => ({ actor, branch: isOpen(actor, params) ? await loadBranch(actor.id, params) : null }));
  return { parent, page, total, nodes: await Promise.all(nodes) };
}

/** @type {(actor: Actor, params: URLSearchParams) => boolean} */
const isOpen = (actor, params) => actor.children > 0 && (params.has(actor.id) ? params.get(actor.id) !== "closed" : actor.children <= smallBranch);

/** @type {(actor: Actor, open: boolean) => void} */
const setOpen = (actor, open) => setParams({ [actor.id]: open ? "1" : "closed" });

/**
 * @param {Branch} branch
 * @returns {import("./dom.js").Content}
 */
function branchView({ parent, page, total, nodes }) {
  const size = pageSizeOf(parent);
  return h("ul",
    nodes.map(({ actor, branch }) => h("li", { key: actor.id }, nodeView(actor, branch !== null), branch && branchView(branch))),
    (total > size || page > 1) && h("li", pager({ page, size, total }, (target) => setParams({ [parent]: `${target}` }))));
}

/**
 * @param {Actor} actor
 * @param {boolean} isUnfolded
 */
function nodeView(actor, isUnfolded) {
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (actor.children === 0 || event.altKey || event.key !== (isUnfolded ? "ArrowLeft" : "ArrowRight")) return;
    event.preventDefault();
    setOpen(actor, !isUnfolded);
  }
  const toggle = { "aria-expanded": isUnfolded, "aria-label": `Children of ${actor.id}`, onclick: () => setOpen(actor, !isUnfolded) };
  return h("div.node", { onkeydown },
    actor.children > 0 ? h("button.fold", toggle) : h("span.leaf"),
    actorLink(actor.id, actor.id, { "data-row": true }),
    actor.children > 0 && h("span.count", { title: "Children" }, number(actor.children)),
    stateBadge(actor.state),
    h("span.remark.muted.optional", { title: actor.remark }, shortenIds(actor.remark ?? "")),
    actor.mailbox > 0 && h("span.muted.optional", `${number(actor.mailbox)} in the mailbox`),
    actor.restarts > 0 && h("span.warning.optional", count(actor.restarts, "restart")),
    actor.reconciles > 0 && h("span.muted.optional", count(actor.reconciles, "reconcile")));
}
