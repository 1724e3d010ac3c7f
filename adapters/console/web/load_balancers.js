// The list of load balancers.

import { getLoadBalancers } from "./api.js";
import { stageBadge } from "./proxy_split.js";
import { h } from "./dom.js";
import { shortenIds } from "./format.js";
import { standbyNotice } from "./leadership.js";
import { linkTo, linkToLoadBalancer } from "./route.js";
import { actorLink, badge, empty, pageHeading, table } from "./widgets.js";

/** @typedef {import("./types.js").LoadBalancer} LoadBalancer */

/** @type {import("./types.js").Page<LoadBalancer[]>} */
export const loadBalancersPage = {
  title: () => "Load balancers",
  load: getLoadBalancers,
  view: (loadBalancers, _route, overview) => [
    pageHeading("Load balancers"),
    standbyNotice(overview),
    h("div.card", loadBalancers.length === 0 ? noneYet() : list(loadBalancers)),
  ],
};

const noneYet = () =>
  empty("There is no load balancer yet.",
    "One appears when a ", h("a", { href: linkTo("actors", { kind: "Gateway" }) }, "Gateway"), " has created or adopted it.");

/** @param {LoadBalancer[]} loadBalancers */
const list = (loadBalancers) =>
  table(loadBalancers, ({ id }) => id, [
    { title: "Load balancer", class: "short", cell: ({ id }) => h("a", { href: linkToLoadBalancer(id), title: id, "data-row": true }, shortenIds(id)) },
    { title: "Gateways", cell: gatewayLinks },
    { title: "Addresses", cell: addressList },
    { title: "State", cell: cloudState },
    { title: "Fallback proxy", cell: stageBadge },
    { title: "Write in flight", class: "prose half", cell: ({ writing, writesKnown }) => writing ?? (writesKnown ? null : h("span.muted", "Not known to this replica")) },
  ]);

/** @param {LoadBalancer} loadBalancer */
export const gatewayLinks = ({ gateways }) =>
  gateways.length > 0 ? gateways.map((name) => h("p", { key: name }, actorLink(`Gateway/${name}`, name))) : null;

/** @param {LoadBalancer} loadBalancer */
export const addressList = ({ addresses }) => addresses?.join(", ") || null;

/** @param {LoadBalancer} loadBalancer */
export const cloudState = ({ state }) => (state ? badge({ ACTIVE: "good", FAILED: "error" }[state] ?? "busy", state) : null);
