// Ties the hash to a page, and the page to the poller.

import { actorPage } from "./actor.js";
import { actorsPage } from "./actors.js";
import { getOverview, Refusal } from "./api.js";
import { h, render } from "./dom.js";
import { explainPage } from "./explain.js";
import { focusSearchIfWanted, handleKey } from "./keys.js";
import { followReplica } from "./leadership.js";
import { loadBalancerPage } from "./load_balancer.js";
import { loadBalancersPage } from "./load_balancers.js";
import { overviewPage } from "./overview.js";
import { Poller } from "./poller.js";
import { currentRoute } from "./route.js";
import { deadEnd, focusContent, shell, tokenPrompt } from "./shell.js";
import { treePage } from "./tree.js";

/** @typedef {import("./types.js").Page<any>} Page */

const pages = new Map(/** @type {[string, Page][]} */ ([
  ["", overviewPage],
  ["tree", treePage],
  ["actors", actorsPage],
  ["actors/ID", actorPage],
  ["load-balancers", loadBalancersPage],
  ["load-balancers/ID", loadBalancerPage],
  ["explain", explainPage],
]));

const poller = new Poller(poll);
let route = currentRoute();
/** @type {import("./shell.js").Connection} */
let connection = "Connecting";
/** @type {import("./types.js").Overview | undefined} */
let overview;
/** @type {{question: string, data?: unknown, refusal?: Refusal} | undefined} The latest answer for the present page. */
let answer;
/** @type {Element | null} */
let lastClicked = null;

const currentPage = () => pages.get(route.id ? `${route.section}/ID` : route.section);

/** All of the hash that the page's data depends on. */
const currentQuestion = () => (currentPage()?.loadIgnoresParams ? route.path : `${route.path}?${route.params}`);

/** @returns {Promise<NonNullable<typeof answer>>} */
async function ask() {
  const question = currentQuestion();
  try {
    return { question, data: await currentPage()?.load(route) };
  } catch (error) {
    if (error instanceof Refusal && error.status !== 401) return { question, refusal: error };
    throw error;
  }
}

async function poll() {
  const { path } = route;
  const question = currentQuestion();
  try {
    // Both or neither, so that the overview's clock is that of all that is shown.
    const [latestOverview, latest] = await Promise.all([getOverview(), ask()]);
    followReplica(overview, latestOverview);
    overview = latestOverview;
    if (path === route.path) answer = latest;
    connection = "Live";
  } catch (error) {
    connection = !(error instanceof Refusal) ? "Disconnected" : error.status === 401 ? "Locked" : "Live";
    if (error instanceof Refusal && connection === "Live") answer = { question, refusal: error };
  }
  draw();
}

function content() {
  const page = currentPage();
  if (connection === "Locked") return tokenPrompt(() => poller.runNow());
  if (!page) return deadEnd("Not found", "The console has no such page.");
  const outdated = answer?.question === currentQuestion() ? null : connection === "Disconnected" ? "lost" : "loading";
  if (answer?.refusal && !outdated) return deadEnd(answer.refusal.status === 404 ? "Not found" : "Refused", answer.refusal.message);
  if (!answer || answer.refusal || !overview) return h("p.loading", connection === "Disconnected" ? "Nothing to show yet." : "Loading…");
  return page.view(answer.data, route, overview, outdated);
}

function togglePause() {
  poller.togglePause();
  draw();
}

function draw() {
  const { isPaused } = poller;
  const frame = { route, overview, isPaused, togglePause, connection: isPaused && connection === "Live" ? "Paused" : connection };
  document.title = `${currentPage()?.title(route) ?? "Not found"} · Troupe`;
  render(/** @type {Element} */ (document.getElementById("console")), shell(frame, content()));
  focusSearchIfWanted();
}

function followHash() {
  const before = route;
  route = currentRoute();
  const isNewPage = route.path !== before.path;
  if (isNewPage) answer = undefined;
  draw();
  if (isNewPage) {
    scrollTo(0, 0);
    focusContent();
  }
  if (isNewPage || !currentPage()?.loadIgnoresParams) poller.runNow();
}

/**
 * The first click of two may open a page or a dialog, and the second would then land on whatever has appeared there.
 * @param {MouseEvent} event
 */
function ignoreStrayClick(event) {
  const control = /** @type {Element} */ (event.target).closest("a, button");
  if (event.detail <= 1) {
    lastClicked = control;
  } else if (control && control !== lastClicked) {
    event.preventDefault();
    event.stopPropagation();
  }
}

addEventListener("click", ignoreStrayClick, { capture: true });
addEventListener("hashchange", followHash);
addEventListener("redraw", draw);
addEventListener("resize", draw);
addEventListener("keydown", handleKey);
draw();
poller.runNow();
