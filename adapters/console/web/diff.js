/** @typedef {{left?: string, right?: string, differs: boolean}} Row */

/**
 * Lays two texts side by side, with the lines of their longest common subsequence level. Order counts,
 * as it does among a routing policy's rules. OCI's limits keep each side to some hundreds of lines.
 * @param {string[]} left
 * @param {string[]} right
 * @returns {Row[]}
 */
export function sideBySide(left, right) {
  // common[i][j] is how many lines the two have in common from there on.
  const common = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      common[i][j] = left[i] === right[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const rows = [];
  for (let i = 0, j = 0; i < left.length || j < right.length; ) {
    const hasBoth = i < left.length && j < right.length;
    if (hasBoth && (left[i] === right[j] || common[i][j] === common[i + 1][j + 1])) {
      rows.push({ differs: left[i] !== right[j], left: left[i++], right: right[j++] });
    } else if (j === right.length || (hasBoth && common[i + 1][j] >= common[i][j + 1])) {
      rows.push({ differs: true, left: left[i++] });
    } else {
      rows.push({ differs: true, right: right[j++] });
    }
  }
  return rows;
}
