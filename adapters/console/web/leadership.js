// Who leads, what has changed about that, and whose history the page shows.

import { h } from "./dom.js";
import { clock, instant } from "./format.js";
import { redraw } from "./route.js";
import { notice, when } from "./widgets.js";

/**
 * @typedef {import("./dom.js").Content} Content
 * @typedef {import("./types.js").Overview} Overview
 */

/** After this long, only the overview tells of a failover. */
const failoverIsNewsForMs = 15 * 60 * 1000;

/** @type {{at: string, former: string} | undefined} When another process began to answer at this address. */
let replacement;
/** @type {Set<string>} The times of the changes whose notices the reader has dismissed. */
const dismissed = new Set();

/**
 * @param {Overview | undefined} before
 * @param {Overview} after
 */
export function followReplica(before, after) {
  if (before && before.replica.identity !== after.replica.identity) replacement = { at: after.now, former: before.replica.name };
}

/** @param {Overview} overview */
export function leadershipNotices({ now, replica, leaderKnown, whyNoLeader, failover, history }) {
  const isRecent = failover && instant(now) - instant(failover.at) < failoverIsNewsForMs;
  const successor = replacement?.former === replica.name ? "has restarted" : `answers in place of ${replacement?.former}`;
  return [
    whyNoLeader && notice("error", h("strong", leaderKnown ? "No replica leads. " : "No leader is known. "), whyNoLeader),
    isRecent && dismissible(failover.at, "Failover", `${failover.text}. `, !replacement && history.note),
    replacement && dismissible(replacement.at, `${replica.name} ${successor}`, "Timelines, counts and batches have changed with it. ", history.note),
  ];
}

/** @type {(at: string, title: string, ...text: Content[]) => Content} */
function dismissible(at, title, ...text) {
  function onclick() {
    dismissed.add(at);
    redraw();
  }
  return !dismissed.has(at) && h("div.notice.held.dismissible",
    h("p", h("strong", `${title}, seen at ${clock(instant(at))} UTC. `), text),
    h("button", { onclick }, "Dismiss"));
}

/** @param {Overview} overview */
export const lastFailover = ({ failover, now }) =>
  failover && h("p.footnote", "Last failover, ", when(failover.at, now), `: ${failover.text}.`);

/** @param {Overview} overview */
export const historyNote = ({ history, replica, now }) =>
  h("p.footnote", history.note, replica.startedAt && [" It started ", when(replica.startedAt, now), "."]);

/** @param {Overview} overview */
export const standbyNotice = ({ replica, leader }) =>
  !replica.isLeader && notice("held",
    h("strong", `${replica.name} is a standby. `),
    `This replica does not read OCI${leader ? `; the leader is ${leader.name}` : ""}.`);
