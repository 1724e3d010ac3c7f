// The JSON API of docs/reference/console-api.md, and the bearer token that it may ask for.

const tokenKey = "troupe-token";
const timeoutMs = 5000;

/** The replica answered, and refused. Any other error means that it could not be reached. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => sessionStorage.getItem(tokenKey) !== null;

/** @param {string} token */
export const keepToken = (token) => sessionStorage.setItem(tokenKey, token);

/**
 * @param {string} path
 * @param {string} method
 */
async function call(path, method = "GET") {
  const response = await fetch(`api/${path}`, {
    method,
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(tokenKey)}` } : {},
    cache: "no-store",
    signal: AbortSignal.timeout(timeoutMs),
  });
  if (response.ok) return response;
  // The replica itself never answers 5xx: that is a proxy which has lost it.
  if (response.status >= 500) throw new Error(`status ${response.status}`);
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error ?? `status ${response.status}`);
}

/** @param {string} path */
const get = async (path) => (await call(path)).json();

/** @returns {Promise<import("./types.js").Overview>} */
export const getOverview = () => get("overview");

/**
 * @param {Record<string, string>} query
 * @returns {Promise<import("./types.js").ActorList>}
 */
export async function getActors(query) {
  const response = await call(`actors?${new URLSearchParams(query)}`);
  return { actors: await response.json(), total: Number(response.headers.get("X-Total-Count")) };
}

/** @type {(id: string) => Promise<import("./types.js").ActorDetails>} */
export const getActor = (id) => get(`actors/${encodeURIComponent(id)}`);

/** @type {(id: string) => Promise<import("./types.js").Traffic>} */
export const getTraffic = (id) => get(`traffic/${encodeURIComponent(id)}`);

/** @type {(id: string, action: "reconcile" | "restart") => Promise<unknown>} */
export const postAction = (id, action) => call(`actors/${encodeURIComponent(id)}/${action}`, "POST");

/** @returns {Promise<import("./types.js").LoadBalancer[]>} */
export const getLoadBalancers = () => get("load-balancers");

/** @type {(id: string) => Promise<import("./types.js").LoadBalancerDetails>} */
export const getLoadBalancer = (id) => get(`load-balancers/${encodeURIComponent(id)}`);

/** @type {(query: URLSearchParams) => Promise<import("./types.js").Explanation>} */
export const getExplanation = (query) => get(`explain?${query}`);
