// An actor's recent reconciles: the chart, a list of the same, and one of them step by step.

import { h } from "./dom.js";
import { clock, count, duration, instant, number, shortenIds } from "./format.js";
import { historyNote } from "./leadership.js";
import { setParams } from "./route.js";
import { timelineChart } from "./timeline_chart.js";
import { badge, card, empty, notice } from "./widgets.js";

/**
 * @typedef {{at: number, cause: string}} Arrival
 * @typedef {object} Run A reconcile, with its times as numbers. One that still runs ends now.
 * @property {string} id
 * @property {number} start
 * @property {number} end
 * @property {"done" | "failed" | "running"} status
 * @property {string} outcome
 * @property {Arrival[]} events
 * @property {number} eventsLeftOut
 * @property {{start: number, end: number, name: string, kind: string}[]} steps
 * @property {number} stepsLeftOut
 * @property {number} leftOutBefore
 */

const legend = [
  ["mark", "Event"],
  ["kubernetes", "Kubernetes call"],
  ["cloud", "Cloud call"],
  ["wait", "Waiting"],
  ["own", "Own work"],
  ["break", "Idle time, cut out"],
];
const narrowestChart = 240;
const ranges = [["5", "Last 5"], ["10", "Last 10"], ["", "All"]];

/**
 * @param {import("./types.js").ActorDetails} actor
 * @param {URLSearchParams} params
 * @param {import("./types.js").Overview} overview
 */
export function timeline(actor, params, overview) {
  const now = instant(actor.now);
  const range = ranges.find(([last]) => last === params.get("last"))?.[0] ?? "";
  const runs = actor.timeline.slice(-Number(range)).map((reconcile) => toRun(reconcile, actor.now));
  const queued = actor.queued.map(toArrival);
  if (runs.length + queued.length === 0) {
    return card("Timeline", null,
      empty(actor.reconciles > 0 ? "Its reconciles have left the history, to make room for newer ones." : "This actor has run no reconcile."),
      historyNote(overview));
  }
  const isTrueScale = params.get("scale") === "true";
  const chosen = runs.find((run) => run.id === params.get("at"));
  const selected = chosen ?? runs.at(-1);
  return card("Timeline", controls(range, isTrueScale),
    h("div.chart",
      h("div.lanes", { "aria-hidden": true }, h("span", "Events"), h("span", "Reconciles"), h("span", "UTC")),
      h("div.plot", timelineChart({ runs, queued, now, isTrueScale, selected, select }, roomForChart()))),
    h("ul.legend",
      legend.map(([kind, label]) => !(isTrueScale && kind === "break") && h("li", h("span.swatch", { class: kind }), label)),
      h("li.scale-note", isTrueScale ? "Widths are in proportion to time" : "Short steps are widened, long ones shortened")),
    h("div.reconciles",
      h("ol", { "aria-label": "Reconciles, newest first" },
        queued.length > 0 && h("li.waiting", badge("held", "queued"), causes(queued)),
        runs.toReversed().map((run) => [listItem(run, run === selected), gapBefore(run)])),
      selected && details(selected, chosen !== undefined, params.has("at"))),
    historyNote(overview));
}

/** @type {(trigger: import("./types.js").Trigger) => Arrival} */
const toArrival = ({ at, cause }) => ({ at: instant(at), cause: shortenIds(cause) });

/**
 * @param {import("./types.js").Reconcile} reconcile
 * @param {string} now
 * @returns {Run}
 */
function toRun({ start, end, failed, outcome, triggers, triggersLeftOut, steps, stepsLeftOut, leftOutBefore }, now) {
  return {
    id: start,
    start: instant(start),
    end: instant(end ?? now),
    status: end === null ? "running" : failed ? "failed" : "done",
    outcome: end === null ? "running" : outcome || "done",
    events: triggers.map(toArrival),
    eventsLeftOut: triggersLeftOut,
    steps: steps.map((step) => ({ ...step, start: instant(step.start), end: instant(step.end ?? end ?? now) })),
    stepsLeftOut,
    leftOutBefore,
  };
}

/** Before the chart is on the page there is nothing to measure but the page. */
function roomForChart() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  return Math.max(main.clientWidth - parseFloat(getComputedStyle(main).getPropertyValue("--beside-chart")), narrowestChart);
}

/** @param {Run} run */
function select(run) {
  setParams({ at: run.id });
  document.querySelector(".plot .selected .bar")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * @param {string} range
 * @param {boolean} isTrueScale
 */
function controls(range, isTrueScale) {
  /** @type {(label: string, isOn: boolean, change: Record<string, string>, key?: string) => import("./dom.js").Content} */
  const option = (label, isOn, change, key) =>
    h("button", { "aria-pressed": isOn, "aria-keyshortcuts": isOn ? null : key, onclick: () => setParams(change) }, label);
  return [
    h("div.segmented", { role: "group", "aria-label": "Range" }, ranges.map(([last, label]) => option(label, last === range, { last }))),
    h("div.segmented", { role: "group", "aria-label": "Scale" },
      option("Compressed", !isTrueScale, { scale: "" }, "s"),
      option("True scale", isTrueScale, { scale: "true" }, "s")),
  ];
}

/**
 * @param {Arrival[]} events
 * @param {number} leftOut
 */
function causes(events, leftOut = 0) {
  const total = events.length + leftOut;
  return h("span.causes", total > 1 && h("b", `${number(total)} events: `), [...new Set(events.map((event) => event.cause))].join(", "));
}

/**
 * @param {Run} run
 * @param {boolean} isSelected
 */
function listItem(run, isSelected) {
  const choose = () => select(run);
  return h("li", { key: run.id },
    // One tab stop for the list; the arrows move within it.
    h("button", { class: run.status, "aria-current": isSelected, tabindex: isSelected ? 0 : -1, "data-row": true, onclick: choose, onfocus: choose },
      h("span.dot", { role: "img", "aria-label": run.status }),
      h("time", clock(run.start, true)),
      causes(run.events, run.eventsLeftOut),
      h("span.took", duration(run.end - run.start))));
}

/** @param {Run} run */
const gapBefore = ({ id, leftOutBefore }) =>
  leftOutBefore > 0 && h("li.left-out", { key: `before ${id}` }, `Left out: ${count(leftOutBefore, "reconcile")} that wrote nothing`);

/**
 * @param {Run} run
 * @param {boolean} isChosen Or else it is shown for being the latest.
 * @param {boolean} wasAnyChosen
 */
function details(run, isChosen, wasAnyChosen) {
  const tone = { done: "good", failed: "error", running: "busy" }[run.status];
  return h("div.details", { key: run.id, role: "region", "aria-label": "Selected reconcile" },
    wasAnyChosen && !isChosen && notice("quiet", "The chosen reconcile is no longer shown. This is the latest."),
    h("div.title",
      h("h3", `${isChosen ? "Reconcile" : "Latest reconcile,"} at ${clock(run.start, true)}`),
      badge(tone, run.status),
      wasAnyChosen && h("button", { onclick: () => setParams({ at: "" }) }, "Follow the latest")),
    run.outcome !== run.status && h("p.outcome", { class: run.status === "failed" && "error" }, shortenIds(run.outcome)),
    h("h4", "Steps"),
    run.steps.length === 0 ? h("p.muted", "It called neither Kubernetes nor the cloud.") : waterfall(run),
    run.stepsLeftOut > 0 && h("p.muted", `And ${count(run.stepsLeftOut, "later step")}.`),
    h("h4", "Queued by"),
    h("ul.arrivals", run.events.map(({ at, cause }) => h("li", h("span", cause), h("span.took", `${duration(run.start - at)} before`)))),
    run.eventsLeftOut > 0 && h("p.muted", `And ${count(run.eventsLeftOut, "later event")}.`));
}

/**
 * The steps of one reconcile, to scale.
 * @param {Run} run
 */
function waterfall(run) {
  /** @param {number} ms */
  const share = (ms) => `${(100 * ms) / Math.max(run.end - run.start, 0.001)}%`;
  return h("ul.waterfall", run.steps.map(({ name, kind, start, end }) =>
    h("li",
      h("span", { title: name }, shortenIds(name)),
      h("span.track", h("span.swatch", { class: kind, title: kind, style: { "--from": share(start - run.start), "--share": share(end - start) } })),
      h("span.took", duration(end - start)))));
}
