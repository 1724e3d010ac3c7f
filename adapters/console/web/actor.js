// One actor: how it is, what it has done, and whom it is tied to.

import { getActor, getTraffic, postAction, Refusal } from "./api.js";
import { h } from "./dom.js";
import { duration, number, shortenIds } from "./format.js";
import { linkTo, linkToLoadBalancer, redraw } from "./route.js";
import { timeline } from "./timeline.js";
import { routeTraffic } from "./traffic.js";
import { actorLink, badge, card, dialogNamed, empty, facts, notice, pageHeading, stateBadge, table, when } from "./widgets.js";

/** @typedef {import("./types.js").ActorDetails} ActorDetails */

const receiptMs = 6000;
const mostProblemsOnTop = 3;

/** What each kind of actor does whose name does not say. */
const purposes = new Map([
  ["ProxyFleet", "Keeps the fallback proxy's certificate fresh, and tells the load balancers where its pods are."],
  ["ProxyReceipt", "Asks each pod of the fallback proxy which of this load balancer's routes it has loaded."],
  ["BackendHealth", "Asks OCI whether the Pods that wait for their readiness gates are healthy."],
  ["Pod", "Opens the Pod's readiness gate once each load balancer that uses it finds it healthy."],
]);

/** Their object is a load balancer's id. */
const kindsOfLoadBalancers = ["LoadBalancer", "ProxyReceipt", "BackendHealth"];

/** Their requests may pass through the fallback proxy. */
const kindsWithTraffic = ["HTTPRoute", "GRPCRoute"];

/** @type {{actor: string, tone: string, text: string, until: number} | undefined} What came of the last action. */
let receipt;

/** @type {import("./types.js").Page<{actor: ActorDetails, traffic: import("./types.js").Traffic | null}>} */
export const actorPage = {
  title: ({ id }) => shortenIds(id),
  load: async ({ id }) => {
    const actor = await getActor(id);
    return { actor, traffic: kindsWithTraffic.includes(actor.kind) ? await getTraffic(id) : null };
  },
  loadIgnoresParams: true,
  view: ({ actor, traffic }, { params }, overview) => [
    heading(actor),
    actor.actionsAllowed && restartDialog(actor, overview),
    h("div.card", summary(actor)),
    actor.conditions.filter((condition) => condition.problem).slice(0, mostProblemsOnTop).map(problem),
    actor.lastError && notice(isFailing(actor) ? "error" : "quiet", h("strong", "Last error: "), actor.lastError),
    traffic && routeTraffic(traffic),
    timeline(actor, params, overview),
    actor.conditions.length > 0 && conditions(actor),
    h("div.columns",
      dependencies("Depends on", actor.dependsOn, actor.dependsOnTotal, "It reads nothing from other actors."),
      dependencies("Dependents", actor.dependents, actor.dependentsTotal, "No actor reads from it.")),
  ],
};

/** @param {ActorDetails} actor */
const isFailing = (actor) => ["backing_off", "restarting", "quarantined"].includes(actor.state) || actor.timeline.at(-1)?.failed;

/** @param {import("./types.js").Condition} condition */
const problem = ({ type, status, scope, reason, message }) =>
  notice("error", h("strong", `${type} is ${status}${scope ? ` for ${scope}` : ""}: `), message || reason);

/** @param {ActorDetails} actor */
function heading(actor) {
  const { id, kind, object } = actor;
  const shown = receipt?.actor === id && performance.now() < receipt.until ? receipt : undefined;
  return pageHeading(
    [h("a.kind", { href: linkTo("actors", { kind }) }, kind), " ", h("span", { title: object }, shortenIds(object ?? "")), " ", stateBadge(actor.state)],
    actor.remark ? shortenIds(actor.remark) : purposes.get(kind),
    h("span.receipt", { role: "status", class: shown?.tone }, shown?.text),
    kindsOfLoadBalancers.includes(kind) && object && h("a.button", { href: linkToLoadBalancer(object) }, "Configuration and writes"),
    actor.actionsAllowed && [
      h("button", { onclick: () => act(id, "reconcile", "A reconcile is queued.") }, "Reconcile now"),
      h("button.danger", { onclick: () => dialogNamed("confirm")?.showModal() }, "Restart actor"),
    ]);
}

/**
 * @param {ActorDetails} actor
 * @param {import("./types.js").Overview} overview
 */
function restartDialog({ id, state }, { replica }) {
  const close = () => dialogNamed("confirm")?.close();
  function restart() {
    close();
    act(id, "restart", "The restart was accepted.");
  }
  return h("dialog.card.confirm", { role: "alertdialog", "aria-label": "Restart this actor?" },
    h("h2", "Restart this actor?"),
    h("p", h("code", id), ` on ${replica.name} ends at once, and another starts in its place.`),
    state === "reconciling" && h("p.warning", "It is in the middle of a reconcile. A write that it has already sent goes on."),
    h("div.controls", h("button", { autofocus: true, onclick: close }, "Cancel"), h("button.danger", { onclick: restart }, "Restart")));
}

/**
 * @param {string} actor
 * @param {"reconcile" | "restart"} action
 * @param {string} success
 */
async function act(actor, action, success) {
  const outcome = await postAction(actor, action).then(
    () => ({ tone: "good", text: success }),
    (error) => ({ tone: "error", text: error instanceof Refusal ? error.message : "The replica did not answer." }));
  receipt = { actor, ...outcome, until: performance.now() + receiptMs };
  redraw();
}

/** @param {ActorDetails} actor */
const summary = (actor) =>
  facts([
    ["Supervisor", actor.parent && actorLink(actor.parent)],
    actor.children > 0
      ? ["Children", h("a", { href: linkTo("tree", { [actor.id]: "1" }) }, number(actor.children))]
      : ["Reconciles", number(actor.reconciles)],
    ["Mailbox", number(actor.mailbox)],
    ["Errors", number(actor.errors)],
    ["Restarts", number(actor.restarts)],
    [actor.state === "reconciling" ? "Running for" : "Last took", actor.reconcileMs ? duration(actor.reconcileMs) : null],
    ["Next retry", when(actor.nextRetry, actor.now)],
  ]);

/** @param {ActorDetails} actor */
const conditions = ({ conditions, now }) =>
  card("Conditions", null, table(conditions, ({ scope, type }) => `${scope} ${type}`, [
    { title: "Condition", cell: ({ type, scope }) => [type, scope && h("p.muted", scope)] },
    { title: "Status", cell: ({ status, problem }) => badge(status === "Unknown" ? "warning" : problem ? "error" : "good", status) },
    { title: "Reason", cell: (condition) => condition.reason },
    { title: "Message", class: "prose", cell: (condition) => condition.message || null },
    { title: "Since", class: "age", cell: (condition) => when(condition.since, now) },
  ]));

/**
 * @param {string} title
 * @param {import("./types.js").Dependency[]} shown
 * @param {number} total
 * @param {string} ifNone
 */
function dependencies(title, shown, total, ifNone) {
  const items = shown.map(({ actor, what }) => h("li", { key: `${actor} ${what}` }, actorLink(actor), h("span.muted", { title: what }, shortenIds(what))));
  const extent = total > shown.length ? `The first ${shown.length} of ${number(total)}` : total > 0 && number(total);
  return card(title, extent, total === 0 ? empty(ifNone) : h("ul.dependencies", items));
}
