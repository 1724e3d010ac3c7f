// Ties the hash to a page, and the page to the poller.

import { actorPage } from "./actor.js";
import { actorsPage } from "./actors.js";
import { getOverview, Refusal } from "./api.js";
import { h, render } from "./dom.js";
import { explainPage } from "./explain.js";
import { focusSearchIfWanted, handleKey } from "./keys.js";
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
/** @type {{data?: unknown, refusal?: Refusal} | undefined} The latest answer for the present page. */
let answer;

const currentPage = () => pages.get(route.id ? `${route.section}/ID` : route.section);

async function poll() {
  const asked = route;
  const page = currentPage();
  let latest;
  try {
    overview = await getOverview();
    latest = { data: await page?.load(asked) };
    connection = "Live";
  } catch (error) {
    if (!(error instanceof Refusal)) {
      connection = "Disconnected";
    } else if (error.status === 401) {
      connection = "Locked";
    } else {
      connection = "Live";
      latest = { refusal: error };
    }
  }
  if (latest && asked.path === route.path) answer = latest;
  draw();
}

function content() {
  const page = currentPage();
  if (connection === "Locked") return tokenPrompt(() => poller.runNow());
  if (!page) return deadEnd("Not found", "The console has no such page.");
  if (answer?.refusal) return deadEnd(answer.refusal.status === 404 ? "Not found" : "Refused", answer.refusal.message);
  if (!answer || !overview) return h("p.loading", connection === "Disconnected" ? "Nothing to show yet." : "Loading…");
  return page.view(answer.data, route, overview);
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

addEventListener("hashchange", followHash);
addEventListener("redraw", draw);
addEventListener("resize", draw);
addEventListener("keydown", handleKey);
draw();
poller.runNow();
