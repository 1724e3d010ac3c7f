// Where each rule of a load balancer is served: by OCI, or by the fallback proxy.

import { h } from "./dom.js";
import { count, number } from "./format.js";
import { linkTo, pageNumber, setParams } from "./route.js";
import { badge, boundToParam, card, empty, field, pager, routeLink, table } from "./widgets.js";

/**
 * @typedef {import("./types.js").LoadBalancerDetails} Details
 * @typedef {import("./types.js").ServedRule} ServedRule
 */

const pageSize = 20;

/** @type {Record<string, [tone: string, label: string]>} */
const servers = { oci: ["good", "OCI"], proxy: ["busy", "fallback proxy"], none: ["warning", "none"] };

/** @type {Record<string, [tone: string, label: string]>} */
const stages = { off: ["quiet", "off"], turningOn: ["warning", "turning on"], on: ["good", "on"], turningOff: ["warning", "turning off"] };

/** @param {string | null} servedBy */
export const serverBadge = (servedBy) => badge(...servers[servedBy ?? "none"]);

/** @param {import("./types.js").LoadBalancer} loadBalancer */
export const stageBadge = ({ fallback }) => (fallback ? badge(...stages[fallback]) : null);

/** @param {Details} details */
export const proxyState = (details) =>
  details.proxy
    ? [stageBadge(details), " ", h("a", { href: linkTo("actors", { kind: "ProxyFleet" }), class: details.proxy.pods === 0 && "error" }, count(details.proxy.pods, "ready pod"))]
    : stageBadge(details);

/**
 * @param {Details} details
 * @param {URLSearchParams} params
 */
export function proxySplit({ rules }, params) {
  /** @param {string} server */
  const servedOn = (server) => number(rules.filter(({ servedBy }) => servedBy === server).length);
  return card("Where rules are served", `${servedOn("oci")} on OCI, ${servedOn("proxy")} on the fallback proxy`,
    rules.length === 0 ? empty("No route is attached yet.") : [filterBar(params), results(rules, params)]);
}

/** @param {URLSearchParams} params */
function filterBar(params) {
  /** @param {string} name */
  const bound = (name) => boundToParam(params, name);
  const choices = Object.entries(servers).map(([value, [, label]]) => h("option", { key: value, value }, label));
  return h("div.filters", { role: "search" },
    field("Route", h("input", { ...bound("route"), type: "search", placeholder: "Part of a name", spellcheck: "false" }), "wide"),
    field("Served by", h("select", bound("servedBy"), h("option", { value: "" }, "Any"), choices)));
}

/**
 * @param {ServedRule[]} rules
 * @param {URLSearchParams} params
 */
function results(rules, params) {
  const name = (params.get("route") ?? "").toLowerCase();
  const server = params.get("servedBy");
  const matches = rules.filter(({ route, servedBy }) => route.includes(name) && (!server || server === (servedBy ?? "none")));
  if (matches.length === 0) return empty("No rule matches.");
  const page = pageNumber(params.get("page"));
  return [
    table(matches.slice((page - 1) * pageSize, page * pageSize), ({ route, routeKind, rule }) => `${routeKind} ${route} ${rule}`, [
      { title: "Route", cell: ({ route, routeKind }) => routeLink(route, routeKind) },
      { title: "Rule", class: "number", cell: ({ rule }) => rule },
      { title: "Served by", cell: ({ servedBy, guarded }) => [serverBadge(servedBy), guarded && h("span.muted", " with a guard")] },
      { title: "Why", class: "prose", cell: ({ reason }) => reason },
    ]),
    pager({ page, size: pageSize, total: matches.length }, (next) => setParams({ page: next === 1 ? "" : `${next}` })),
  ];
}
