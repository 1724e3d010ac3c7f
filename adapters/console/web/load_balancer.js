// One load balancer: its limits, its writes, and what OCI holds against what it should.

import { getLoadBalancer } from "./api.js";
import { sideBySide } from "./diff.js";
import { proxySplit, proxyState } from "./proxy_split.js";
import { h } from "./dom.js";
import { count, duration, instant, number, roughDuration, shortenIds, words } from "./format.js";
import { historyNote, standbyNotice } from "./leadership.js";
import { addressList, cloudState, gatewayLinks } from "./load_balancers.js";
import { linkToActor, redraw } from "./route.js";
import { actorLink, badge, card, empty, facts, notice, pageHeading, table, when } from "./widgets.js";

/**
 * @typedef {import("./types.js").LoadBalancerDetails} Details
 * @typedef {import("./types.js").Part} Part
 */

const nearlyFull = 0.8;

/** @type {Record<string, [tone: string, label: string]>} */
const partStates = {
  inSync: ["good", "in sync"],
  missing: ["warning", "missing"],
  differs: ["warning", "differs"],
  unwanted: ["warning", "unwanted"],
  foreign: ["quiet", "someone else's"],
  unknown: ["quiet", "not read"],
};

/** @type {Map<string, boolean>} The parts that the reader has opened or closed. */
const openParts = new Map();

/** @type {import("./types.js").Page<Details>} */
export const loadBalancerPage = {
  title: ({ id }) => `Load balancer ${shortenIds(id)}`,
  load: ({ id }) => getLoadBalancer(id),
  loadIgnoresParams: true,
  view: (details, { params }, overview) => [
    pageHeading(`Load balancer ${shortenIds(details.id)}`, h("code", details.id), h("a.button", { href: linkToActor(details.actor) }, "Actor and timeline")),
    standbyNotice(overview),
    details.errors.map((error) => notice("error", h("strong", "OCI refused: "), error)),
    details.waitingFor && notice("warning", h("strong", `Waiting for ${details.waitingFor} to report. `), "Until then, only endpoints are written."),
    details.proxy?.trouble && notice("warning", details.proxy.trouble),
    h("div.card", facts([
      ["State", cloudState(details)],
      ["Addresses", addressList(details)],
      ["Gateways", gatewayLinks(details)],
      ["Fallback proxy", proxyState(details)],
      ["Read from OCI", when(details.readAt, details.now)],
    ])),
    details.limits.length > 0 && card("Limits", null, h("div.gauges", details.limits.map(gauge))),
    (overview.replica.isLeader || details.batches.length > 0)
      && h("div.columns.writes", card("Writes", "OCI takes one at a time", inFlight(details), queue(details)), batches(details, overview)),
    details.services.length > 0 && health(details),
    details.edge.length > 0 && edge(details),
    details.proxy && proxySplit(details, params),
    comparison(details),
  ],
};

/** @param {import("./types.js").Limit} limit */
function gauge({ name, used, wanted, limit }) {
  const fullest = Math.max(used ?? 0, wanted ?? 0) / limit;
  /** @param {number | null} value */
  const share = (value) => `${Math.min((100 * (value ?? 0)) / limit, 100)}%`;
  const meter = { role: "meter", "aria-label": words(name), "aria-valuemin": 0, "aria-valuemax": limit, "aria-valuenow": used ?? 0 };
  return h("div.gauge", { key: name, class: fullest >= 1 ? "error" : fullest >= nearlyFull ? "warning" : "busy" },
    h("div", h("span.name", words(name)), h("span", h("b", used === null ? "?" : number(used)), ` of ${number(limit)}`)),
    h("div.meter", { ...meter, style: { "--used": share(used), "--wanted": share(wanted) } }),
    h("small", wanted !== null && wanted !== used && `${number(wanted)} ${used === null ? "wanted" : "once the queue is empty"}`));
}

/** @type {Record<string, string>} */
const edgeTones = { Ready: "good", Pending: "warning" };

/** @param {Details} details */
const edge = ({ edge }) =>
  card("Around it", "Security rules, firewall and logs", table(edge, ({ part }) => part, [
    { title: "Part", cell: ({ part, actor }) => actorLink(actor, part) },
    { title: "State", cell: ({ reason }) => badge(edgeTones[reason] ?? "error", reason) },
    { title: "What OCI holds", class: "prose", cell: ({ message, details }) => [shortenIds(message), details.map((line) => h("p.muted", { title: line }, shortenIds(line)))] },
  ]));

/** @param {Details} details */
function health({ services }) {
  const unwell = services.filter((each) => each.health !== "healthy");
  return card("Backend health", `${number(services.length - unwell.length)} of ${count(services.length, "Service port")} healthy`,
    unwell.length === 0 ? empty("Each has a backend that passes its health check.") : table(unwell, ({ service, port }) => `${service} ${port}`, [
      { title: "Service", cell: ({ service }) => service },
      { title: "Port", class: "number", cell: ({ port }) => port },
      { title: "Health", cell: (each) => badge(each.health === "unhealthy" ? "error" : "warning", each.health) },
    ]));
}

/** @param {import("./types.js").Write} write */
const merged = ({ changes }) => changes > 0 && h("span.count", count(changes, "change"));

/** @param {Details} details */
function whyNoWrite({ writesKnown, state }) {
  if (!writesKnown) return "This replica does not know whether a write is in flight.";
  return state === "UPDATING" ? "OCI is busy with a change that this replica did not make." : "No write is in flight.";
}

/** @param {Details} details */
function inFlight(details) {
  const { inFlight: write, now } = details;
  if (!write) return h("div.in-flight", h("p.muted", whyNoWrite(details)));
  return h("div.in-flight.active",
    h("div", badge("busy", `in flight for ${roughDuration(instant(now) - instant(write.startedAt))}`), merged(write)),
    h("strong", write.description),
    h("p.muted", write.workRequest ? ["Work request ", h("code", write.workRequest)] : "OCI has not accepted it yet."));
}

/** @param {Details} details */
const queue = ({ queue, readAt }) => [
  h("h3", queue.length > 0 ? `Queued behind it: ${queue.length}` : readAt ? "Nothing is queued" : "The queue is not known until OCI is read"),
  h("ol.queue", queue.map((write) => h("li", { key: write.description }, h("span", write.description), merged(write)))),
];

/** @type {(details: Details, overview: import("./types.js").Overview) => import("./dom.js").Content} */
const batches = ({ batches, now }, overview) =>
  card("Recent batches", null, batches.length === 0 ? empty("This replica has written nothing yet.") : table(batches, (batch) => batch.startedAt, [
    {
      title: "Write",
      class: "prose",
      cell: ({ description, workRequest, error }) => [h("span", { title: workRequest }, description), error && h("p.error", error)],
    },
    { title: "Merged", class: "number", cell: merged },
    { title: "Took", class: "number", cell: (batch) => duration(instant(batch.endedAt) - instant(batch.startedAt)) },
    { title: "Ended", class: "age", cell: (batch) => when(batch.endedAt, now) },
  ]), historyNote(overview));

/** @param {Part} part */
const needsWrite = (part) => ["missing", "differs", "unwanted"].includes(part.state);

/** @param {Details} details */
function comparison({ id, parts }) {
  const pending = parts.filter(needsWrite).length;
  return card("Desired against observed", pending > 0 ? `${pending} of ${count(parts.length, "part")} to be written` : count(parts.length, "part"),
    parts.length === 0 ? empty("Nothing is wanted or known yet.") : parts.map((part) => partView(part, `${id} ${part.type} ${part.name}`)));
}

/**
 * @param {Part} part
 * @param {string} key
 */
function partView(part, key) {
  const isOpen = openParts.get(key) ?? needsWrite(part);
  function onclick() {
    openParts.set(key, !isOpen);
    redraw();
  }
  return h("div.part", { key },
    h("button", { "aria-expanded": isOpen, "data-row": true, onclick },
      h("span.fold"),
      h("span.what", h("span.muted", words(part.type)), h("code", part.name), part.role && h("span.muted", part.role)),
      badge(...(partStates[part.state] ?? ["quiet", part.state]))),
    isOpen && lines(part));
}

/** @param {Part} part */
function lines(part) {
  /** @type {(text: string | undefined, markedAs: string | false) => import("./dom.js").Content} */
  const cell = (text, markedAs) => (text === undefined ? h("td.absent") : h("td", markedAs ? h(markedAs, text) : h("span", text)));
  const rows = sideBySide(part.desired ?? [], part.observed ?? []).map(({ left, right, differs }) => {
    const isMarked = differs && needsWrite(part);
    return h("tr", { class: !differs && "same" }, cell(left, isMarked && "ins"), cell(right, isMarked && "del"));
  });
  return h("table.diff", h("thead", h("tr", h("th", { scope: "col" }, "Desired"), h("th", { scope: "col" }, "Observed in OCI"))), h("tbody", rows));
}
