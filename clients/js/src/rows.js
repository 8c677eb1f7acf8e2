// Keeps a list of rows in the query's order.

import { stringify } from './json.js'

/** Rows by their content. Equal rows are kept apart, as a result is a bag. */
export class RowPool {
  /** @type {Map<string, unknown[]>} */
  #copies = new Map()

  /** @param {unknown} row */
  put(row) {
    const key = stringify(row)
    const copies = this.#copies.get(key) ?? []
    copies.push(row)
    this.#copies.set(key, copies)
  }

  /** Takes out a row that equals this one, if there is any. @param {unknown} row */
  take(row) {
    if (this.#copies.size === 0) return undefined
    return this.#copies.get(stringify(row))?.pop()
  }

  rest() {
    return [...this.#copies.values()].flat()
  }
}

/**
 * Changes rows in place. One that the diff both removes and adds has only moved, and stays the same object.
 * @param {unknown[]} rows Empty, for a snapshot.
 * @param {import('./messages.js').Diff} diff
 */
export function applyDiff(rows, diff) {
  const leaving = new RowPool()
  for (const row of removeAt(rows, diff.removed_positions)) leaving.put(row)
  /** @type {unknown[]} */
  const added = []
  const entering = diff.added_rows.map((row) => {
    const moved = leaving.take(row)
    if (!moved) added.push(row)
    return moved ?? row
  })
  insertAt(rows, diff.added_positions, entering)
  return { added, removed: leaving.rest() }
}

/**
 * Takes out the rows at some indexes, which ascend, and returns them.
 * @param {unknown[]} rows
 * @param {number[]} positions
 */
function removeAt(rows, positions) {
  /** @type {unknown[]} */
  const removed = []
  for (let i = positions[0] ?? rows.length; i < rows.length; i++) {
    if (i === positions[removed.length]) removed.push(rows[i])
    else rows[i - removed.length] = rows[i]
  }
  rows.length -= removed.length
  return removed
}

/**
 * Puts in rows so that they end up at some indexes, which ascend.
 * @param {unknown[]} rows
 * @param {number[]} positions
 * @param {unknown[]} added
 */
function insertAt(rows, positions, added) {
  for (const row of added) rows.push(row) // to make room
  for (let i = rows.length - 1, left = added.length; left > 0; i--) {
    rows[i] = i === positions[left - 1] ? added[--left] : rows[i - left]
  }
}
