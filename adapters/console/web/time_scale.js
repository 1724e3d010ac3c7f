// Maps instants to pixels. One actor's history mixes reconciles of 200 µs, waits of 15 s and idle minutes,
// which no linear axis can show together. Both scales only ever grow with time, so they keep the order of
// all things, and bars overlap on the page only if they did in fact.

import { clock } from "./format.js";

/**
 * @typedef {{start: number, end: number}} Span
 * @typedef {Span & {steps: Span[], events: {at: number}[]}} Activity
 * @typedef {object} Scale
 * @property {number} width
 * @property {(time: number) => number} x
 * @property {Span[]} breaks Idle stretches that are cut out.
 * @property {{time: number, label: string}[]} ticks Those that matter most come first.
 */

const shortestBreakMs = 250;
const breakWidth = 34;
const mostSqueeze = 0.7;
const mostStretch = 6;
const tickSpacing = 130;
const roundIntervalsMs = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 18e5, 36e5, 108e5, 216e5];
const dayMs = 864e5;

/**
 * @param {Span} whole
 * @param {number} width
 * @returns {Scale}
 */
export function trueScale({ start, end }, width) {
  const length = Math.max(end - start, 0.001);
  const wanted = (length * tickSpacing) / width;
  const interval = roundIntervalsMs.find((ms) => ms >= wanted) ?? Math.ceil(wanted / dayMs) * dayMs;
  const ticks = [];
  for (let time = Math.ceil(start / interval) * interval; time <= end; time += interval) {
    ticks.push({ time, label: interval < dayMs ? clock(time, interval < 1000) : new Date(time).toISOString().slice(0, 10) });
  }
  return { width, x: (time) => ((time - start) / length) * width, breaks: [], ticks };
}

/**
 * Cuts time at each start and end of a reconcile or a step. Long idle pieces become breaks. Any other
 * piece gets a width that grows slowly with its duration: 15 s is about 17 times as wide as 200 µs.
 * @param {Span} whole
 * @param {Activity[]} activities
 * @param {number} room The scale is wider than this if it must be.
 * @returns {Scale}
 */
export function compressedScale(whole, activities, room) {
  const pieces = cut(whole, activities);
  const breaks = pieces.filter((piece) => piece.isBreak);
  const natural = pieces.reduce((sum, piece) => sum + (piece.isBreak ? 0 : piece.weight), 0);
  const stretch = Math.min(Math.max((room - breaks.length * breakWidth) / natural, mostSqueeze), mostStretch);
  // What the bars cannot use goes to the breaks.
  const widthOfBreak = Math.max(breakWidth, (room - natural * stretch) / breaks.length);

  let width = 0;
  const placed = pieces.map((piece) => {
    const left = width;
    width += piece.isBreak ? widthOfBreak : piece.weight * stretch;
    return { ...piece, left, right: width };
  });
  /** @param {number} time */
  function x(time) {
    const piece = placed.find(({ end }) => time <= end);
    return piece ? piece.left + ((piece.right - piece.left) * (time - piece.start)) / (piece.end - piece.start) : width;
  }
  const starts = activities.map(({ start }) => start);
  const afterBreaks = breaks.flatMap(({ end }) => starts.find((start) => start >= end) ?? []);
  const ticks = [...new Set([...starts.slice(0, 1), ...afterBreaks, ...starts])].map((time) => ({ time, label: clock(time, true) }));
  return { width, x, breaks, ticks };
}

/**
 * @param {Span} whole
 * @param {Activity[]} activities
 */
function cut(whole, activities) {
  /** @param {number} time */
  const isBusyAt = (time) => activities.some(({ start, end }) => start <= time && time < end);
  const edges = activities.flatMap(({ start, end, steps, events }) => [
    start,
    end,
    ...steps.flatMap((step) => [step.start, step.end]),
    // The event that ends an idle stretch must not be cut out with it.
    ...events.slice(0, 1).map(({ at }) => at).filter((at) => !isBusyAt(at)),
  ]);
  const times = [...new Set([whole.start, ...edges, whole.end])].sort((a, b) => a - b);
  return times.slice(1).map((end, index) => {
    const start = times[index];
    const isBusy = isBusyAt(start);
    const growth = (end - start) ** 0.28;
    const weight = isBusy ? 2 + 9 * growth : 7 + 3 * growth; // Back-to-back bars stay apart.
    return { start, end, weight, isBreak: !isBusy && end - start >= shortestBreakMs };
  });
}
