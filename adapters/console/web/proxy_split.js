// Where each rule of a load balancer is served: by OCI, or by the fallback proxy.

import { h } from "./dom.js";
import { count, number, shortenIds } from "./format.js";
import { linkTo, pageNumber, setParams } from "./route.js";
import { badge, boundToParam, card, empty, field, pager, routeLink, table } from "./widgets.js";

/**
 * @typedef {import("./types.js").LoadBalancerDetails} Details
 * @typedef {import("./types.js").ServedRule} ServedRule
 * @typedef {Pick<import("./types.js").Explanation, "state" | "stateReason" | "servedBy" | "reason">} Placed
 */

const pageSize = 20;

/** @type {Record<string, [tone: string, label: string]>} */
const servers = { oci: ["good", "OCI"], proxy: ["busy", "fallback proxy"], none: ["warning", "none"] };

/** @type {Record<string, [tone: string, label: string]>} */
const stages = { off: ["quiet", "off"], turningOn: ["warning", "turning on"], on: ["good", "on"], turningOff: ["warning", "turning off"] };

/** @type {Record<string, [tone: string, label: string]>} */
const notLive = { pending: ["warning", "pending"], failed: ["error", "failed"], unknown: ["quiet", "not known"] };

/** @type {Record<string, string>} */
const plans = { oci: "Planned for OCI", proxy: "Planned for the fallback proxy", none: "Planned to take no request" };

/**
 * A key of `servers` once the plan is in place, and until then one of `notLive`.
 * @param {Placed} placed
 */
const standingOf = ({ state, servedBy }) => (state === "live" ? (servedBy ?? "none") : state);

/** @type {typeof servers} */
const standings = { ...servers, ...notLive };

/** @param {Placed} placed */
export const serverBadge = (placed) => badge(...standings[standingOf(placed)]);

/** @param {Placed} placed */
export const whyServed = ({ state, stateReason, servedBy, reason }) =>
  state === "live" ? reason : `${plans[servedBy ?? "none"]}, but ${shortenIds(stateReason ?? "")}`;

/**
 * Until OCI is read, the stage is only what the cluster asks for.
 * @param {import("./types.js").LoadBalancer} loadBalancer
 */
export function stageBadge({ type, state, fallback }) {
  if (!fallback || type === "network") return null;
  return state ? badge(...stages[fallback]) : badge("quiet", fallback === "off" ? "not wanted" : "wanted");
}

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
  /** @param {string} standing */
  const total = (standing) => rules.filter((rule) => standingOf(rule) === standing).length;
  const served = [`${number(total("oci"))} on OCI`, `${number(total("proxy"))} on the fallback proxy`];
  const others = Object.entries(notLive).flatMap(([state, [, label]]) => (total(state) > 0 ? `${number(total(state))} ${label}` : []));
  return card("Where rules are served", [...(total("unknown") > 0 ? [] : served), ...others].join(", "),
    rules.length === 0 ? empty("No route is attached yet.") : [filterBar(params), results(rules, params)]);
}

/** @param {URLSearchParams} params */
function filterBar(params) {
  /** @param {string} name */
  const bound = (name) => boundToParam(params, name);
  const choices = Object.entries(standings).map(([value, [, label]]) => h("option", { key: value, value }, label));
  return h("div.filters", { role: "search" },
    field("Route", h("input", { ...bound("route"), type: "search", placeholder: "Part of a name", spellcheck: "false" }), "wide"),
    field("Served by", h("select", bound("servedBy"), h("option", { value: "" }, "Any"), choices)));
}

/**
 * @param {ServedRule[]} rules
 * @param {URLSearchParams} params
 */
function results(rules, params) {
  const name = (params.get("route") ?? "").trim().toLowerCase();
  const server = params.get("servedBy");
  const matches = rules.filter((rule) => rule.route.includes(name) && (!server || server === standingOf(rule)));
  if (matches.length === 0) return empty("No rule matches.");
  const page = pageNumber(params.get("page"));
  return [
    table(matches.slice((page - 1) * pageSize, page * pageSize), ({ route, routeKind, rule }) => `${routeKind} ${route} ${rule}`, [
      { title: "Route", cell: ({ route, routeKind }) => routeLink(route, routeKind) },
      { title: "Rule", class: "number", cell: ({ rule }) => rule },
      { title: "Served by", class: "short", cell: (rule) => [serverBadge(rule), rule.guarded && rule.state === "live" && h("span.muted", " with a guard")] },
      { title: "Why", class: "prose", cell: whyServed },
    ]),
    pager({ page, size: pageSize, total: matches.length }, (next) => setParams({ page: next === 1 ? "" : `${next}` })),
  ];
}
