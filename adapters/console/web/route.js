// All that chooses what is shown lives in the URL's hash, so that any view can be shared.

/** @typedef {{path: string, section: string, id: string, params: URLSearchParams}} Route */

/** @returns {Route} */
export function currentRoute() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const [section, ...rest] = path.split("/");
  return { path, section, id: decode(rest.join("/")), params: new URLSearchParams(query) };
}

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A stray "%". No actor has such a name, and the page will say so.
  }
}

/** @param {string} text */
const encodeKeepingSlashes = (text) => encodeURIComponent(text).replaceAll("%2F", "/");

/**
 * @param {string} path
 * @param {Record<string, string> | URLSearchParams} params Empty ones are left out.
 */
export function linkTo(path, params = {}) {
  const pairs = [...new URLSearchParams(params)].filter(([, value]) => value !== "");
  const query = pairs.map((pair) => pair.map(encodeKeepingSlashes).join("=")).join("&");
  return `#/${path}${query && `?${query}`}`;
}

/** @param {string} id */
export const linkToActor = (id) => linkTo(`actors/${encodeKeepingSlashes(id)}`);

/** @param {string} id */
export const linkToLoadBalancer = (id) => linkTo(`load-balancers/${encodeKeepingSlashes(id)}`);

/**
 * Changes parameters of the present page, without a new entry in the browser's history.
 * @param {Record<string, string>} changes
 */
export function setParams(changes) {
  const { path, params } = currentRoute();
  for (const [name, value] of Object.entries(changes)) params.set(name, value);
  history.replaceState(null, "", linkTo(path, params));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Shows a change to something that is not in the hash. */
export const redraw = () => dispatchEvent(new Event("redraw"));

/**
 * Pages count from 1, and so does anything that is not a page number.
 * @param {string | null} text
 */
export const pageNumber = (text) => (/^[1-9]\d{0,5}$/.test(text ?? "") ? Number(text) : 1);
