// A diff does not say where its rows belong, so the console sorts them itself.

import { compare, isNumeric } from './values.js'

/** @typedef {import('../eddy.js').Column} Column */
/** @typedef {{column: number, descending: boolean}[]} Order */

/**
 * @param {Order} order
 * @param {Column[]} columns
 * @returns {(a: unknown[], b: unknown[]) => number}
 */
export function comparator(order, columns) {
  const numeric = columns.map(isNumeric)
  return (a, b) => {
    for (const { column, descending } of order) {
      const sign = compare(a[column], b[column], numeric[column])
      if (sign) return descending ? -sign : sign
    }
    return 0
  }
}

/**
 * Reads a query's last ORDER BY, as far as it names columns of the result. That is only
 * believed if the snapshot, which is in the true order, bears it out.
 * @param {string} sql
 * @param {Column[]} columns
 * @param {unknown[][]} snapshot
 * @returns {Order}
 */
export function orderOf(sql, columns, snapshot) {
  const clause = /.*\border\s+by\s+([^()]*?)\s*(?:\b(?:limit|offset|fetch)\b[^()]*|;\s*)?$/isy.exec(sql)?.[1] ?? ''
  const order = []
  for (const key of clause.split(',')) {
    const [, quoted, word, direction] = /^\s*(?:\w+\.)?(?:"([^"]+)"|(\w+))(?:\s+(asc|desc))?\s*$/i.exec(key) ?? []
    const column = columns.findIndex(({ name }, i) => name === (quoted ?? word?.toLowerCase()) || `${i + 1}` === word)
    if (column < 0) break
    order.push({ column, descending: direction?.toLowerCase() === 'desc' })
  }
  const compareRows = comparator(order, columns)
  return snapshot.every((row, i) => i === 0 || compareRows(snapshot[i - 1], row) <= 0) ? order : []
}
