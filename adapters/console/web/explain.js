// Asks which route serves a request. The hash holds the API's own parameters.

import { getExplanation, Refusal } from "./api.js";
import { serverBadge, whyServed } from "./proxy_split.js";
import { h } from "./dom.js";
import { duration, number, shortenIds } from "./format.js";
import { standbyNotice } from "./leadership.js";
import { linkTo, linkToLoadBalancer, setParams } from "./route.js";
import { actorLink, card, empty, facts, field, latestAnswer, notice, pageHeading, routeLink, table } from "./widgets.js";

/** @typedef {import("./types.js").Explanation} Explanation */

const methods = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE"];

/** @type {import("./types.js").Page<Explanation | Refusal | null>} */
export const explainPage = {
  title: () => "Explain",
  load,
  view: (answer, { params }, overview, outdated) => [
    pageHeading("Explain a request", "Which listener, route and backends would serve it, and why the other rules lose. No request is sent."),
    standbyNotice(overview),
    form(params),
    h("div", { "aria-live": "polite" }, latestAnswer(outdated, outdated ? h("p.loading", "Loading…") : result(answer, params))),
  ],
};

/** @param {import("./route.js").Route} route */
async function load({ params }) {
  if (!params.get("url")) return null;
  try {
    return await getExplanation(new URLSearchParams([...params].filter(([name]) => ["url", "method", "gateway", "client", "header"].includes(name))));
  } catch (error) {
    if (error instanceof Refusal && error.status !== 401) return error;
    throw error;
  }
}

/** @param {SubmitEvent} event */
function onsubmit(event) {
  event.preventDefault();
  const entered = new FormData(/** @type {HTMLFormElement} */ (event.target));
  /** @param {string} name */
  const text = (name) => String(entered.get(name)).trim();
  const params = new URLSearchParams({ url: text("url"), method: text("method") === "GET" ? "" : text("method"), gateway: text("gateway"), client: text("client") });
  for (const line of text("headers").split("\n")) params.append("header", line.trim());
  const hash = linkTo("explain", params);
  // The same question again changes no hash, and while updates are paused nothing else would ask it.
  if (location.hash === hash) setParams({});
  else location.hash = hash;
}

/** @param {URLSearchParams} params */
function form(params) {
  const method = params.get("method") || "GET";
  /** @type {(name: string, value: string | null, placeholder: string) => import("./dom.js").Props} */
  const entry = (name, value, placeholder) => ({ name, value: value ?? "", placeholder, spellcheck: "false", autocapitalize: "off" });
  return h("form.card.explain", { onsubmit },
    field("Method", h("select", { name: "method", value: method }, [...new Set([...methods, method])].map((each) => h("option", { key: each }, each))), "narrow"),
    field("URL", h("input", { ...entry("url", params.get("url"), "http://shop.example.com/cart?id=7"), required: true, inputmode: "url" }), "wide"),
    field("Gateway, if several could serve it", h("input", entry("gateway", params.get("gateway"), "namespace/name"))),
    field("Client's address, for allow lists", h("input", entry("client", params.get("client"), "198.51.100.7"))),
    field("Headers, one on each line", h("textarea", { ...entry("headers", params.getAll("header").join("\n"), "X-Canary: true"), rows: 2 }), "whole"),
    h("button.primary", "Explain"));
}

/**
 * @param {Explanation | Refusal | null} answer
 * @param {URLSearchParams} params
 */
function result(answer, params) {
  if (answer === null) return h("div.card", empty("Enter a URL.", "The answer follows the cluster as it changes, and this page's address can be shared."));
  if (answer instanceof Refusal) return notice("error", answer.message);
  return [
    verdict(answer, params),
    answer.notes.map((note) => notice("quiet", note)),
    answer.gateway && h("div.card", path(answer, actions(answer))),
    answer.reason && card("Served by", serverBadge(answer), h("p.reason", whyServed(answer))),
    answer.policies.length > 0 && policies(answer),
    answer.backends.length > 0 && backends(answer),
    answer.headerEdits.length > 0 && headerEdits(answer),
    answer.candidates.length > 0 && candidates(answer),
  ];
}

/**
 * It repeats the question, since the form may hold another by now.
 * @param {Explanation} explanation
 * @param {URLSearchParams} params
 */
function verdict({ verdict, status, backends, state, stateReason }, params) {
  const question = h("p.muted", h("code", `${params.get("method") || "GET"} ${params.get("url")}`));
  const isServed = status === null ? backends.length > 0 : status < 400;
  if (state === "live") return notice(isServed ? "good" : "warning", question, h("strong.verdict", verdict));
  return notice(state === "failed" ? "error" : "warning",
    question,
    h("strong.verdict", `${state === "failed" ? "Not live yet" : "Not known to be live"}: ${shortenIds(stateReason ?? "")}`),
    h("p", `The plan: ${verdict}`));
}

/** @param {Explanation} explanation */
function actions({ redirect, rewrite, timeoutMs }) {
  /** @type {[string, import("./dom.js").Content][]} */
  const all = [
    ["Redirect", redirect && [`${redirect.status} to `, h("code", redirect.location)]],
    ["Rewritten to", rewrite && h("code", rewrite.host + rewrite.path)],
    ["Timeout", timeoutMs && duration(timeoutMs)],
  ];
  return all.filter(([, value]) => value);
}

/**
 * @param {Explanation} explanation
 * @param {[string, import("./dom.js").Content][]} more
 */
const path = ({ gateway, loadBalancer, listener, route, routeKind, rule, match }, more) =>
  facts([
    ["Gateway", gateway && actorLink(`Gateway/${gateway}`, gateway)],
    ["Load balancer", loadBalancer && h("a", { href: linkToLoadBalancer(loadBalancer), title: loadBalancer }, shortenIds(loadBalancer))],
    ["Listener", listener],
    ["Route", route && routeLink(route, routeKind)],
    ["Rule", rule],
    ["Match", match],
    ...more,
  ]);

/** @param {string} name Such as "TrafficPolicy shop/office". */
const policyLink = (name) => (name.startsWith("TrafficPolicy ") ? actorLink(name.replace(" ", "/"), name) : name);

/** @param {Explanation} explanation */
const policies = ({ policies }) =>
  card("Policies", null, table(policies, ({ name }) => name, [
    { title: "Policy", cell: ({ name }) => policyLink(name) },
    { title: "Effect", class: "prose", cell: ({ effects }) => effects.map((effect) => h("p", effect)) },
  ]));

/** @param {Explanation} explanation */
const backends = ({ backends }) =>
  card("Backends", null, table(backends, (backend) => `${backends.indexOf(backend)}`, [
    { title: "Service", cell: ({ service, headerEdits }) => [actorLink(`Service/${service}`, service, { "data-row": true }), headerEdits.map((edit) => h("p.muted", edit))] },
    { title: "Backend set", cell: ({ backendSet }) => backendSet && h("code", backendSet) },
    { title: "Port", class: "number", cell: ({ port }) => port },
    { title: "Weight", class: "number", cell: ({ weight }) => weight },
    { title: "Ready endpoints", class: "number", cell: ({ endpoints }) => (endpoints === null ? null : h("span", { class: endpoints === 0 && "error" }, number(endpoints))) },
  ]));

/** @param {Explanation} explanation */
const headerEdits = ({ headerEdits }) =>
  card("Header edits", null, table([...headerEdits.entries()], ([index]) => `${index}`, [{ title: "Edit", class: "prose", cell: ([, edit]) => edit }]));

/** @param {Explanation} explanation */
const candidates = ({ candidates }) =>
  card("Rules that lost", null, table(candidates, ({ route, routeKind, rule, match }) => `${routeKind} ${route} ${rule} ${match}`, [
    { title: "Route", cell: ({ route, routeKind }) => routeLink(route, routeKind) },
    { title: "Rule", class: "number", cell: ({ rule }) => rule },
    { title: "Match", class: "prose", cell: ({ match }) => match },
    { title: "Why", class: "prose", cell: ({ reason }) => reason },
  ]));
