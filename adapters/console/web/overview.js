// Who leads, what is watched, and what needs attention.

import { h } from "./dom.js";
import { bytes, count, instant, number, roughDuration, shortenIds, words } from "./format.js";
import { lastFailover } from "./leadership.js";
import { linkTo } from "./route.js";
import { actorLink, badge, card, facts, pageHeading, stateTones, table, when } from "./widgets.js";

/** @typedef {import("./types.js").Overview} Overview */

/** @type {import("./types.js").Page<null>} */
export const overviewPage = {
  title: () => "Overview",
  load: async () => null, // Every page is given the overview.
  view: (_data, _route, overview) => [
    pageHeading("Overview"),
    summary(overview),
    attention(overview),
    h("div.columns", h("div.stack", replicas(overview), kinds(overview)), watchers(overview)),
  ],
};

/** @param {Overview} overview */
function summary({ leader, leaderKnown, now, kinds, watchers, history }) {
  const leadingFor = leader?.since && h("small", { title: leader.since }, ` for ${roughDuration(instant(now) - instant(leader.since))}`);
  return h("div.card.figures", facts([
    ["Leader", leader?.name ? [leader.name, leadingFor] : h("span.error", leaderKnown ? "None" : "None known")],
    ["Actors", number(kinds.reduce((sum, kind) => sum + kind.actors, 0))],
    ["Watchers synced", [watchers.filter((watcher) => watcher.synced).length, h("small", ` of ${watchers.length}`)]],
    ["History kept", [bytes(history.bytes), h("small", ` of ${bytes(history.limitBytes)}`)]],
  ]));
}

/** @param {Overview} overview */
function attention({ attention, attentionTotal }) {
  if (attention.length === 0) return card("Needs attention", null, h("p.all-clear", "Nothing needs attention."));
  const items = attention.map(({ actor, severity, text }) =>
    h("li", { key: actor }, badge(severity, severity), h("span", actor && actorLink(actor, actor, { "data-row": true })), h("span", shortenIds(text))));
  const extent = attentionTotal > attention.length ? `The first ${attention.length} of ${number(attentionTotal)}` : count(attentionTotal, "item");
  return card("Needs attention", extent, h("ul.attention", items));
}

/** @param {Overview} overview */
function replicas(overview) {
  const { replicas, leaderKnown, now } = overview;
  /** @param {Overview["replicas"][number]} replica */
  const role = ({ isLeader, isSelf }) => (isLeader ? badge("good", "leader") : isSelf || leaderKnown ? badge("held", "standby") : badge("quiet", "unknown"));
  return card("Replicas", null,
    table(replicas, (replica) => replica.identity, [
      { title: "Name", cell: (replica) => [h("span", { title: replica.identity }, replica.name), replica.isSelf && h("span.muted", " (this one)")] },
      { title: "Role", class: "short", cell: (replica) => [role(replica), !replica.ready && badge("warning", "not ready")] },
      { title: "Version", class: "short", cell: (replica) => replica.version },
      { title: "Started", class: "age", cell: (replica) => when(replica.startedAt, now) },
      { title: "Seen", class: "age", cell: (replica) => when(replica.lastSeen, now) },
    ]),
    lastFailover(overview));
}

/** @param {Overview} overview */
const kinds = ({ kinds }) =>
  card("Actors by kind", null, table(kinds, (row) => row.kind, [
    { title: "Kind", class: "short", cell: ({ kind }) => h("a", { href: linkTo("actors", { kind }), "data-row": true }, kind) },
    { title: "Actors", class: "number", cell: (row) => number(row.actors) },
    {
      title: "States",
      class: "states",
      cell: ({ kind, states }) => Object.entries(states).map(([state, actors]) =>
        h("a.badge", { key: state, class: stateTones.get(state), href: linkTo("actors", { kind, state }) }, `${number(actors)} ${words(state)}`)),
    },
  ]));

/** @param {Overview} overview */
const watchers = ({ watchers, now }) =>
  card("Watchers", null, table(watchers, (watcher) => watcher.actor, [
    { title: "Kind", class: "short", cell: ({ actor, kind, error }) => [actorLink(actor, kind, { "data-row": true }), error && h("p.error", error)] },
    { title: "State", cell: ({ synced, error }) => (error ? badge("error", "failing") : synced ? badge("good", "synced") : badge("busy", "listing")) },
    { title: "Objects", class: "number", cell: (watcher) => number(watcher.objects) },
    { title: "Last event", class: "age", cell: (watcher) => when(watcher.lastEvent, now) },
    { title: "Last contact", class: "age", cell: (watcher) => when(watcher.lastContact, now) },
  ]));
