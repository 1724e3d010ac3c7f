// Draws reconciles as bars in a single lane, under the events that queued them.

import { h } from "./dom.js";
import { clock, duration, shortenIds } from "./format.js";
import { compressedScale, trueScale } from "./time_scale.js";

/**
 * @typedef {import("./timeline.js").Run} Run
 * @typedef {import("./timeline.js").Arrival} Arrival
 * @typedef {import("./time_scale.js").Scale} Scale
 * @typedef {{run: Run, left: number, right: number}} Bar
 * @typedef {object} Chart
 * @property {Run[]} runs
 * @property {Arrival[]} queued
 * @property {number} now
 * @property {boolean} isTrueScale
 * @property {Run | undefined} selected
 * @property {(run: Run) => void} select
 */

const y = { firstMark: 38, bar: 76, barEnd: 112, caption: 127, axis: 138, tickLabel: 156, bottom: 164 };
const margin = { left: 10, right: 24, rightWithQueue: 74 };
const mark = { radius: 4, rowHeight: 11, rows: 3 };
const thinnestBar = 2;
const characterWidth = 6.4;

/**
 * @param {Chart} chart
 * @param {number} room
 */
export function timelineChart({ runs, queued, now, isTrueScale, selected, select }, room) {
  const events = [...runs.flatMap((run) => run.events), ...queued];
  const times = [now, ...runs.flatMap((run) => [run.start, run.end]), ...events.map((event) => event.at)];
  const whole = { start: Math.min(...times), end: Math.max(...times) };
  const margins = margin.left + (queued.length > 0 ? margin.rightWithQueue : margin.right);
  const scale = isTrueScale ? trueScale(whole, room - margins) : compressedScale(whole, runs, room - margins);
  const bars = placeBars(runs, scale);
  const heights = stackMarks(events, scale);

  /** @type {(event: Arrival, target: number) => import("./dom.js").Content} */
  const tie = (event, target) => tiedMark(event, scale.x(event.at), heights.get(event) ?? y.firstMark, target);
  const captioned = barsWithRoomForCaption(bars);
  const label = `${runs.length} reconciles on a time axis. The list below has the same in words.`;
  return h("svg", { width: Math.floor(scale.width + margins), height: y.bottom, role: "img", "aria-label": label },
    h("g", { transform: `translate(${margin.left})` },
      axis(scale),
      nowLine(scale.x(now)),
      bars.map((bar) =>
        h("g.reconcile", { key: bar.run.id, class: [bar.run.status, bar.run === selected && "selected"], onclick: () => select(bar.run) },
          barView(bar, scale, captioned.has(bar)),
          bar.run.events.map((event) => tie(event, bar.left)))),
      queued.length > 0 && h("g.queued", nextBar(scale.width + 12), queued.map((event) => tie(event, scale.width + 12)))));
}

/**
 * A bar that is too thin to see is widened, but never into the next.
 * @param {Run[]} runs
 * @param {Scale} scale
 * @returns {Bar[]}
 */
function placeBars(runs, { x }) {
  return runs.map((run, index) => {
    const left = x(run.start);
    const next = index + 1 < runs.length ? x(runs[index + 1].start) : Infinity;
    return { run, left, right: Math.max(x(run.end), Math.min(left + thinnestBar, next)) };
  });
}

/**
 * Marks that would cover one another go on different rows.
 * @param {Arrival[]} events
 * @param {Scale} scale
 */
function stackMarks(events, { x }) {
  const lastInRow = Array(mark.rows).fill(-Infinity);
  return new Map(events.map((event) => {
    const free = lastInRow.findIndex((last) => x(event.at) - last > 2 * mark.radius + 1);
    const row = free >= 0 ? free : lastInRow.indexOf(Math.min(...lastInRow));
    lastInRow[row] = x(event.at);
    return [event, y.firstMark - row * mark.rowHeight];
  }));
}

/**
 * @param {Arrival} event
 * @param {number} x
 * @param {number} height
 * @param {number} target Where the reconcile that it queued begins.
 */
function tiedMark(event, x, height, target) {
  const bend = (y.firstMark + y.bar) / 2;
  return [
    h("path.tie", { d: `M${x} ${height}C${x} ${bend + 6} ${target} ${bend - 6} ${target} ${y.bar}` }),
    h("circle.mark", { cx: x, cy: height, r: mark.radius }, h("title", `${clock(event.at, true)} ${event.cause}`)),
  ];
}

/** @type {(left: number, right: number) => import("./dom.js").Props} */
const inLane = (left, right) => ({ x: left, y: y.bar, width: Math.max(right - left, 0), height: y.barEnd - y.bar });

/** @param {Run} run */
const caption = (run) => `${run.status === "failed" ? "✕ " : ""}${duration(run.end - run.start)}`;

/**
 * @param {Bar} bar
 * @param {Scale} scale
 * @param {boolean} hasCaption
 */
function barView({ run, left, right }, { x }, hasCaption) {
  return [
    h("title", `${clock(run.start, true)}, ${duration(run.end - run.start)}: ${run.outcome}`),
    h("rect.halo", { x: left - 3, y: y.bar - 4, width: right - left + 6, height: y.barEnd - y.bar + 8, rx: 4 }),
    h("rect.bar", inLane(left, right)),
    run.steps.map((step) => stepView(step, x(step.start), x(step.end))),
    h("rect.outline", inLane(left, right)),
    hasCaption && h("text.caption", { x: (left + right) / 2, y: y.caption }, caption(run)),
  ];
}

/**
 * @param {Run["steps"][number]} step
 * @param {number} left
 * @param {number} right
 */
function stepView(step, left, right) {
  const name = shortenIds(step.name);
  const fitting = Math.floor((right - left - 10) / characterWidth);
  return h("g.step", { class: [step.kind, right - left > 6 && "divided"] },
    h("title", `${name}: ${duration(step.end - step.start)}`),
    h("rect", inLane(left, right)),
    fitting >= 7 && h("text", { x: left + 6, y: (y.bar + y.barEnd) / 2 + 4 }, name.length > fitting ? `${name.slice(0, fitting - 1)}…` : name));
}

/** @param {number} left */
const nextBar = (left) => [h("rect.next", inLane(left, left + 54)), h("text.caption", { x: left + 27, y: (y.bar + y.barEnd) / 2 + 4 }, "queued")];

/** @param {number} x */
const nowLine = (x) => h("g.now", h("line", { x1: x, x2: x, y1: 6, y2: y.axis + 5 }), h("text", { x, y: y.tickLabel }, "now"));

/** @param {Scale} scale */
function axis({ width, x, breaks, ticks }) {
  const roomForNow = 18;
  /** @type {(tick: Scale["ticks"][number]) => [number, number]} */
  const extent = ({ time, label }) => [x(time), x(time) + label.length * characterWidth + 12];
  const labelled = withoutCrowding(ticks.filter((tick) => extent(tick)[1] < width - roomForNow), extent);
  return h("g.axis",
    h("line", { x1: 0, x2: width, y1: y.axis, y2: y.axis }),
    breaks.map(({ start, end }) => breakView(x(start), x(end), end - start)),
    labelled.map(({ time, label }) => [
      h("line", { x1: x(time), x2: x(time), y1: y.axis, y2: y.axis + 6 }),
      h("text", { x: x(time) - 2, y: y.tickLabel }, label),
    ]));
}

/**
 * @param {number} left
 * @param {number} right
 * @param {number} ms
 */
function breakView(left, right, ms) {
  const middle = (left + right) / 2;
  const length = duration(ms).split(" ").slice(0, 2);
  return h("g.break",
    h("title", `Idle for ${duration(ms)}`),
    h("rect", { x: left + 5, y: y.bar, width: right - left - 10, height: y.barEnd - y.bar }),
    length.map((part, line) => h("text", { x: middle, y: y.bar + 16 + line * 11 }, part)),
    h("path.gap", { d: `M${middle - 5} ${y.axis + 5}l4 -10h6l-4 10z` }),
    h("path", { d: `M${middle - 5} ${y.axis + 5}l4 -10m6 0l-4 10` }));
}

/**
 * Failures have the first claim, and then the longest.
 * @param {Bar[]} bars
 */
function barsWithRoomForCaption(bars) {
  /** @param {Bar} bar */
  const claim = ({ run }) => (run.status === "failed" ? Number.MAX_SAFE_INTEGER : run.end - run.start);
  return new Set(withoutCrowding(bars.toSorted((one, other) => claim(other) - claim(one)), ({ run, left, right }) => {
    const reach = (caption(run).length * characterWidth) / 2 + 5;
    return [(left + right) / 2 - reach, (left + right) / 2 + reach];
  }));
}

/**
 * Drops each item whose label would touch that of an earlier one, or leave the chart.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => [number, number]} extentOf
 */
function withoutCrowding(items, extentOf) {
  const taken = [[-Infinity, -margin.left]];
  return items.filter((item) => {
    const [left, right] = extentOf(item);
    if (taken.some(([from, to]) => left < to && from < right)) return false;
    taken.push([left, right]);
    return true;
  });
}
