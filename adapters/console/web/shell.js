// What surrounds every page, and what stands in for one that cannot be shown.

import { hasToken, keepToken } from "./api.js";
import { h } from "./dom.js";
import { clock, instant } from "./format.js";
import { shortcutsDialog, showShortcuts } from "./keys.js";
import { leadershipNotices } from "./leadership.js";
import { linkTo } from "./route.js";
import { toggleTheme } from "./theme.js";
import { badge, empty, field, notice, pageHeading } from "./widgets.js";

/**
 * @typedef {import("./dom.js").Content} Content
 * @typedef {"Connecting" | "Live" | "Paused" | "Disconnected" | "Locked"} Connection
 * @typedef {object} Frame
 * @property {import("./route.js").Route} route
 * @property {import("./types.js").Overview | undefined} overview
 * @property {Connection} connection
 * @property {boolean} isPaused
 * @property {() => void} togglePause
 */

const sections = [
  ["", "Overview"],
  ["tree", "Tree"],
  ["actors", "Actors"],
  ["load-balancers", "Load balancers"],
  ["explain", "Explain"],
];

const icons = {
  pause: "M5.5 3.5v9M10.5 3.5v9",
  resume: "M5 3.2v9.6L12.6 8z",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M9.5 2.6v10.8M11 3v10M12.5 4.5v7",
  help: "M5.5 5.5C5.5 2 10.7 2 10.7 5.4 10.7 7.6 8 7.4 8 10M8 13v.1",
};

/**
 * @param {Frame} frame
 * @param {Content} content
 */
export function shell(frame, content) {
  const isLost = frame.connection === "Disconnected";
  return [
    h("button.skip", { onclick: focusContent }, "Skip to the content"),
    topBar(frame),
    h("div.alerts", { role: "alert" }, isLost && disconnectedNotice(frame), frame.connection === "Paused" && pausedNotice(frame)),
    h("div.news", { role: "status" }, !isLost && frame.overview && leadershipNotices(frame.overview)),
    h("main", { key: frame.route.path, tabindex: -1, class: isLost && "stale" }, content),
    shortcutsDialog(),
  ];
}

export const focusContent = () => document.querySelector("main")?.focus({ preventScroll: true });

/** @param {Frame} frame */
function topBar({ route, overview, connection, isPaused, togglePause }) {
  const links = sections.map(([section, label], index) =>
    h("a", { href: linkTo(section), "aria-current": section === route.section ? "page" : null, "aria-keyshortcuts": index + 1 }, label));
  const replica = overview?.replica;
  return h("header.top-bar",
    h("a.brand", { href: linkTo("") }, h("img", { src: "favicon.svg", alt: "", width: 24, height: 24 }), "Troupe"),
    h("nav", { "aria-label": "Pages" }, links),
    h("div.controls",
      replica && h("span.replica", h("span", replica.name), replica.isLeader ? badge("good", "leader") : badge("held", "standby")),
      h("span.connection", { role: "status", class: connection.toLowerCase() }, connection),
      iconButton(isPaused ? icons.resume : icons.pause, isPaused ? "Resume updates" : "Pause updates", "p", togglePause),
      iconButton(icons.theme, "Switch between light and dark", "t", toggleTheme),
      iconButton(icons.help, "Keyboard shortcuts", "?", showShortcuts)));
}

/** @type {(path: string, label: string, key: string, onclick: () => void) => Content} */
const iconButton = (path, label, key, onclick) =>
  h("button.icon", { "aria-label": label, title: `${label} (${key})`, "aria-keyshortcuts": key, onclick },
    h("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: path })));

/** @param {Frame["overview"]} overview */
const asOf = (overview) => overview && `This is how things stood at ${clock(instant(overview.now))} UTC. `;

/** @param {Frame} frame */
const disconnectedNotice = ({ overview, isPaused }) =>
  notice("error",
    h("strong", `${overview?.replica.name ?? "The replica"} ${isPaused ? "did" : "does"} not answer. `),
    asOf(overview),
    isPaused ? "Updates are paused; resume them to try again. " : "The page keeps trying. ",
    "If you use kubectl port-forward, check that it still runs.");

/** @param {Frame} frame */
const pausedNotice = ({ overview }) => notice("warning", h("strong", "Updates are paused. "), asOf(overview));

/** @type {(title: string, reason: string) => Content} */
export const deadEnd = (title, reason) => [
  pageHeading(title),
  h("div.card", empty(reason, "Try the ", h("a", { href: linkTo("actors") }, "actors"), " or the ", h("a", { href: linkTo("") }, "overview"), ".")),
];

/** @param {() => void} retry */
export function tokenPrompt(retry) {
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    keepToken(String(new FormData(form).get("token")).trim());
    form.reset();
    retry();
  }
  return h("form.card.token-prompt", { key: "token", onsubmit },
    h("h1", "This console needs a token"),
    h("p.muted", "It is in the file that ", h("code", "--console-token-file"), " names. This tab keeps it until it is closed."),
    hasToken() && h("div", { role: "alert" }, notice("error", "The replica refused that token.")),
    // Only printable ASCII can travel in a header.
    field("Bearer token", h("input", { name: "token", type: "password", required: true, pattern: "[ -~]+", autocomplete: "off", autofocus: true })),
    h("button.primary", "Unlock"));
}
