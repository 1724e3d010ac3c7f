// Times, durations and numbers as text.

/**
 * Milliseconds since the epoch, with the microseconds that Date would drop.
 * @param {string} time RFC 3339 in UTC.
 */
export const instant = (time) => Date.parse(`${time.slice(0, 19)}Z`) + Number(`0${time.slice(19, -1)}`) * 1000;

/** @param {number} ms */
export function duration(ms) {
  if (ms < 0.9995) return `${Math.round(Math.max(ms, 0) * 1000)} µs`;
  if (ms < 999.5) return `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms`;
  if (ms < 59500) return `${(ms / 1000).toFixed(ms < 9950 ? 1 : 0)} s`;
  return roughDuration(ms + 500);
}

/** @param {number} ms */
export function roughDuration(ms) {
  const seconds = Math.floor(Math.max(ms, 0) / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds} s`;
  if (hours === 0) return `${minutes} min ${seconds % 60} s`;
  if (hours < 48) return `${hours} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

/**
 * Both times are the replica's, so the browser's clock may be wrong.
 * @param {string} time
 * @param {string} now
 */
export function relativeTime(time, now) {
  const ms = instant(now) - instant(time);
  if (Math.abs(ms) < 1000) return ms < 0 ? "now" : "just now";
  return ms < 0 ? `in ${roughDuration(-ms)}` : `${roughDuration(ms)} ago`;
}

/**
 * The time of day in UTC, as in the log.
 * @param {number} ms
 */
export const clock = (ms, withMilliseconds = false) => new Date(ms).toISOString().slice(11, withMilliseconds ? 23 : 19);

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/** @type {(value: number, noun: string) => string} */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export const bytes = (value) => (value < 2 ** 20 ? `${Math.ceil(value / 2 ** 10)} KiB` : `${+(value / 2 ** 20).toFixed(1)} MiB`);

/**
 * `backing_off` and `backendSet` as words.
 * @param {string} name
 */
export const words = (name) => name.replaceAll("_", " ").replace(/(?<=[a-z])[A-Z]/g, " $&").toLowerCase();

/**
 * Keeps the end of each OCID, by which OCI's own console shows it.
 * @param {string} text
 */
export const shortenIds = (text) => text.replace(/ocid1\.[\w.-]{9,}(\w{8})/g, "…$1");
