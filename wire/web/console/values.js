// How the values of a result are shown and compared. Those of bigint and numeric come as strings.

const NUMERIC_TYPES = ['smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision']
const MAX_SHOWN_LENGTH = 2000

/** @param {import('../eddy.js').Column} column */
export const isNumeric = (column) => NUMERIC_TYPES.includes(column.type)

/** @param {unknown} value */
export function textOf(value) {
  const text = value === null ? 'NULL' : typeof value === 'string' ? value : JSON.stringify(value)
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text
}

/**
 * Sorts nulls last, as SQL does.
 * @param {unknown} a
 * @param {unknown} b
 * @param {boolean} numeric
 */
export function compare(a, b, numeric) {
  if (a === null || b === null) return Number(a === null) - Number(b === null)
  const [x, y] = numeric ? [Number(a), Number(b)] : [textOf(a), textOf(b)]
  return Number(x > y) - Number(x < y)
}
