// What the fallback proxy has seen of one route: its rate, its backends' health and its latest failures.

import { h } from "./dom.js";
import { count, duration, number } from "./format.js";
import { badge, card, empty, facts, notice, table, when } from "./widgets.js";

/** @typedef {import("./types.js").Traffic} Traffic */

/** @param {Traffic} traffic */
export function routeTraffic(traffic) {
  if (traffic.proxyPods === 0) return null;
  const silent = traffic.unanswered.map(({ address, error }) =>
    notice("warning", h("strong", `The proxy's pod at ${address} does not answer, so its requests are left out: `), error));
  return [silent, traffic.unanswered.length < traffic.proxyPods && [lastMinute(traffic), latestFailures(traffic)]];
}

/** @param {Traffic} traffic */
const lastMinute = ({ requests, errors, requestsPerSecond, proxyPods, unanswered, backends }) =>
  card("Traffic", "Only requests through the fallback proxy are seen, not those that OCI serves directly",
    facts([
      ["Rate", `${number(requestsPerSecond)} a second`],
      ["Requests in the last minute", number(requests)],
      ["Errors in the last minute", errors === 0 ? "0" : h("span.error", `${number(errors)} (${number(+((100 * errors) / requests).toPrecision(2))}%)`)],
      ["Summed over", count(proxyPods - unanswered.length, "proxy pod")],
    ]),
    backends.length > 0 && table(backends, ({ service, port }) => `${service} ${port}`, [
      { title: "Service", cell: ({ service }) => service },
      { title: "Port", class: "number", cell: ({ port }) => port },
      { title: "Endpoints", cell: healthBadge },
      { title: "Failing their check", class: "prose", cell: ({ failing }) => failing.join(", ") || null },
    ]));

/** @param {import("./types.js").BackendHealth} backend */
function healthBadge({ healthy, unhealthy }) {
  if (healthy + unhealthy === 0) return badge("warning", "none");
  return badge(healthy === 0 ? "error" : unhealthy > 0 ? "warning" : "good", `${number(healthy)} of ${number(healthy + unhealthy)} healthy`);
}

/** @param {Traffic} traffic */
const latestFailures = ({ failures, now }) =>
  card("Latest failures", failures.length > 0 && "The request id finds the client, host and path in the proxy's log",
    failures.length === 0 ? empty("The proxy has seen no request fail.") : table(failures, ({ time, requestId }) => `${time} ${requestId}`, [
      { title: "When", class: "age", cell: ({ time }) => when(time, now) },
      { title: "Status", cell: ({ status }) => badge(status >= 500 ? "error" : "warning", `${status}`) },
      { title: "Why", class: "prose", cell: ({ why }) => why ?? "The backend gave this answer." },
      { title: "Rule", cell: ({ rule, ruleName }) => ruleName ?? rule },
      { title: "Backend", cell: ({ service, pod, endpoint }) => service && [pod ?? service, endpoint && h("p.muted", endpoint)] },
      { title: "Took", class: "number", cell: ({ totalMs }) => (totalMs === 0 ? "< 1 ms" : duration(totalMs)) },
      { title: "Request id", cell: ({ requestId, proxy }) => [h("code", requestId), proxy && h("p.muted", proxy)] },
    ]));
