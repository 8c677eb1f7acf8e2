// How the values of a result are shown. Each comes as the text that psql prints, so JSON and numbers are exact.

/** @typedef {(string | null)[]} Row */
/** @typedef {import('../eddy.js').Column} Column */

const NUMERIC_TYPES = ['smallint', 'integer', 'bigint', 'numeric', 'real', 'double precision']
const MAX_SHOWN_LENGTH = 500

/** @param {Column} column */
export const isNumeric = (column) => NUMERIC_TYPES.includes(column.type)

/** @param {string | null} value @param {Column} column */
export function textOf(value, column) {
  if (value === null) return 'NULL'
  if (column.type === 'boolean') return `${value === 't'}`
  return value
}

/** Keeps a long text from slowing the page down. @param {string} text */
export const shortened = (text) => (text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text)
