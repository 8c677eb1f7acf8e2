// The table of a live result. Rows change in place, and those that come and go are marked for a moment.

import { count, element } from './dom.js'
import { comparator } from './order.js'
import { isNumeric, textOf } from './values.js'

const MAX_SHOWN_ROWS = 500
/** Rows that have gone linger only while they are few, or they would bury the result. */
const MAX_LINGERING = 5
const MARK_MS = 1500

/**
 * @typedef {object} Line
 * @property {unknown[]} row
 * @property {'' | 'added' | 'changed' | 'removed'} mark
 * @property {number} since When it got its mark.
 * @property {unknown[]} [before] The row that a changed one has replaced.
 * @property {HTMLTableRowElement} [tr]
 */

export class Grid {
  /** @type {Line[]} */
  #lines = []
  /** @type {Map<unknown[], Line>} */
  #byRow = new Map()
  #head = element('tr')
  #body = element('tbody')
  #note = element('p', { className: 'note' })
  #columns
  #order
  #redraw

  /**
   * @param {HTMLElement} box
   * @param {import('../eddy.js').Column[]} columns
   * @param {import('./order.js').Order} order
   * @param {() => void} redraw Asks for a call of draw.
   */
  constructor(box, columns, order, redraw) {
    this.#columns = columns
    this.#order = order
    this.#redraw = redraw
    for (const [i, column] of columns.entries()) {
      const button = element('button', { onclick: () => this.#sortBy(i) }, element('span', {}, column.name), element('small', {}, column.type))
      this.#head.append(element('th', { className: isNumeric(column) ? 'number' : '' }, button))
    }
    box.replaceChildren(element('table', {}, element('thead', {}, this.#head), this.#body), this.#note)
  }

  /** @param {number} column */
  #sortBy(column) {
    const [first] = this.#order
    this.#order = [{ column, descending: first?.column === column && !first.descending }]
    this.#redraw()
  }

  /** @param {import('../eddy.js').Result<unknown[]>} result */
  apply({ rows, added, removed, reset }) {
    if (reset) {
      this.#lines = rows.map((row) => ({ row, mark: '', since: 0 }))
      this.#byRow = new Map(this.#lines.map((line) => [line.row, line]))
      return
    }
    // A row takes the place of one that goes with the same first value, or of a result's only row.
    const identity = (/** @type {unknown[]} */ row) => (rows.length === 1 && removed.length === 1 ? '' : JSON.stringify(row[0]))
    const since = performance.now()
    const vacated = new Map()
    for (const row of removed) {
      vacated.set(identity(row), Object.assign(/** @type {Line} */ (this.#byRow.get(row)), { mark: 'removed', since }))
      this.#byRow.delete(row)
    }
    for (const row of added) {
      const line = vacated.get(identity(row))
      vacated.delete(identity(row))
      if (line) Object.assign(line, { mark: 'changed', before: line.row, row })
      else this.#lines.push({ row, mark: 'added', since })
      this.#byRow.set(row, line ?? this.#lines.at(-1))
    }
    const gone = this.#lines.filter((line) => line.mark === 'removed' && line.tr?.isConnected)
    const lingering = new Set(gone.sort((a, b) => a.since - b.since).slice(-MAX_LINGERING))
    this.#lines = this.#lines.filter((line) => line.mark !== 'removed' || lingering.has(line))
  }

  /** Returns the result's rows in the order shown, and whether any mark has yet to fade. */
  draw() {
    const faded = performance.now() - MARK_MS
    const compareRows = comparator(this.#order, this.#columns)
    this.#lines = this.#lines.filter((line) => line.mark !== 'removed' || line.since > faded).sort((a, b) => compareRows(a.row, b.row))
    const shown = this.#lines.slice(0, MAX_SHOWN_ROWS)
    const wanted = new Set(shown.map((line) => this.#drawLine(line, faded)))
    for (const tr of [...this.#body.rows]) if (!wanted.has(tr)) tr.remove()
    let next = this.#body.firstChild
    for (const tr of wanted) {
      if (tr === next) next = tr.nextSibling
      else this.#body.insertBefore(tr, next)
    }
    const [first] = this.#order
    for (const [i, th] of [...this.#head.cells].entries()) {
      th.ariaSort = first?.column !== i ? null : first.descending ? 'descending' : 'ascending'
    }
    const rows = this.#lines.filter((line) => line.mark !== 'removed').map((line) => line.row)
    this.#note.textContent = rows.length ? `The first ${MAX_SHOWN_ROWS} of ${count(rows.length, 'row')} are shown.` : 'No rows yet.'
    this.#note.hidden = shown.length > 0 && rows.length <= MAX_SHOWN_ROWS
    return { rows, fading: shown.some((line) => line.mark) }
  }

  /** @param {Line} line @param {number} faded */
  #drawLine(line, faded) {
    if (line.since <= faded) line.mark = ''
    line.tr ??= element('tr', {}, ...this.#columns.map((column) => element('td', { className: isNumeric(column) ? 'number' : '' })))
    line.tr.className = line.mark
    for (const [i, cell] of [...line.tr.cells].entries()) {
      const text = textOf(line.row[i])
      if (cell.textContent !== text) cell.textContent = text
      cell.classList.toggle('null', line.row[i] === null)
      cell.classList.toggle('new', line.mark === 'changed' && textOf(line.before?.[i]) !== text)
    }
    return line.tr
  }
}
