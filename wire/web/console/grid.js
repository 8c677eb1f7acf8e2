// The table of a live result, a page at a time. Rows change in place, and those that come and go are marked for a moment.

import { element } from './dom.js'
import { Pager } from './pager.js'
import { isNumeric, textOf } from './values.js'
import { excerpt, openViewer } from './viewer.js'

/** Rows that have gone linger only while they are few, or they would bury the result. */
const MAX_LINGERING = 5
const MARK_MS = 1500
/** A longer value, or one of several lines, may be cut short, and opens on a click. */
const MAX_PLAIN_LENGTH = 48

/** @typedef {import('./values.js').Row} Row */
/** @typedef {import('./values.js').Column} Column */

/**
 * @typedef {object} Line
 * @property {Row} row
 * @property {'' | 'added' | 'changed' | 'removed'} mark
 * @property {number} since When it got its mark.
 * @property {Row} [before] The row that a changed one has replaced.
 * @property {HTMLTableRowElement} [tr] Set while it is on the page.
 * @property {Row} [inCells] The row that tr shows.
 */

export class Grid {
  /** @type {Row[]} The result, in its order. */
  #rows = []
  /** @type {WeakMap<Row, Line>} */
  #lines = new WeakMap()
  /** @type {Line[]} Those on the page. */
  #shown = []
  #head = element('tr')
  #body = element('tbody')
  #note = element('p', { className: 'note' }, 'No rows yet.')
  #scroller = element('div', { className: 'scrolls' }, element('table', {}, element('thead', {}, this.#head), this.#body), this.#note)
  #pager
  #columns

  /**
   * @param {HTMLElement} box
   * @param {Column[]} columns
   * @param {(number: number) => void} onHeading Takes the number of the column that was clicked, from 1.
   * @param {() => void} redraw Asks for a call of draw.
   */
  constructor(box, columns, onHeading, redraw) {
    this.#columns = columns
    this.#pager = new Pager(() => {
      this.#shown = this.#shown.filter((line) => line.mark !== 'removed')
      this.#scroller.scrollTop = 0
      redraw()
    })
    for (const [i, column] of columns.entries()) {
      const button = element('button', { onclick: () => onHeading(i + 1) }, element('span', {}, column.name), element('small', {}, column.type))
      this.#head.append(element('th', { className: isNumeric(column) ? 'number' : '' }, button))
    }
    box.replaceChildren(this.#scroller, this.#pager.element)
  }

  /** Marks the heading by which the rows are now sorted, and goes to the first of them. @param {number | undefined} sort */
  showSort(sort = 0) {
    for (const [i, th] of [...this.#head.cells].entries()) {
      const direction = sort < 0 ? 'descending' : 'ascending'
      th.ariaSort = Math.abs(sort) === i + 1 ? direction : null
    }
    this.#pager.start = 0
    this.#scroller.scrollTop = 0
  }

  /** @param {import('../eddy.js').Result<Row>} result */
  apply({ rows, added, removed, reset }) {
    this.#rows = rows
    if (reset) {
      this.#shown = []
      return
    }
    // A row takes the place of one that goes with the same first value, or of a result's only row.
    const identity = (/** @type {Row} */ row) => (rows.length === 1 && removed.length === 1 ? '' : row[0])
    const since = performance.now()
    /** @type {Map<string | null, Line>} */
    const vacated = new Map()
    for (const row of removed) {
      vacated.set(identity(row), Object.assign(this.#lineOf(row), { mark: 'removed', since }))
    }
    for (const row of added) {
      const line = vacated.get(identity(row))
      vacated.delete(identity(row))
      if (line) Object.assign(line, { mark: 'changed', before: line.row, row })
      this.#lines.set(row, line ?? { row, mark: 'added', since })
    }
  }

  /** @param {Row} row */
  #lineOf(row) {
    const line = this.#lines.get(row) ?? { row, mark: '', since: 0 }
    this.#lines.set(row, line)
    return line
  }

  /**
   * Returns the rows of the page, and whether any mark has yet to fade.
   * @param {boolean} marking Without it, no mark is left.
   */
  draw(marking) {
    const faded = marking ? performance.now() - MARK_MS : Infinity
    this.#pager.update(this.#rows.length)
    const rows = this.#rows.slice(this.#pager.start, this.#pager.end)
    const lines = this.#withLingering(rows.map((row) => this.#lineOf(row)), faded)
    const kept = new Set(lines)
    for (const line of this.#shown) {
      if (!kept.has(line)) line.tr = line.inCells = undefined
    }
    this.#shown = lines
    this.#arrange(new Set(lines.map((line) => this.#drawLine(line, faded))))
    this.#note.hidden = lines.length > 0
    return { rows, fading: lines.some((line) => line.mark) }
  }

  /**
   * Puts the lines that have just gone back among a page's, each ahead of the one that followed it.
   * @param {Line[]} lines
   * @param {number} faded
   */
  #withLingering(lines, faded) {
    const gone = this.#shown.filter((line) => line.mark === 'removed' && line.since > faded)
    const lingering = gone.sort((a, b) => a.since - b.since).slice(-MAX_LINGERING)
    for (const line of lingering) {
      const present = new Set(lines)
      const follower = this.#shown.slice(this.#shown.indexOf(line)).find((other) => present.has(other))
      lines.splice(follower ? lines.indexOf(follower) : lines.length, 0, line)
    }
    return lines
  }

  /** Moves no more of the table's rows than it must, which keeps a selection. @param {Set<HTMLTableRowElement>} wanted */
  #arrange(wanted) {
    for (const tr of [...this.#body.rows]) {
      if (!wanted.has(tr)) tr.remove()
    }
    let next = this.#body.firstChild
    for (const tr of wanted) {
      if (tr === next) next = tr.nextSibling
      else this.#body.insertBefore(tr, next)
    }
  }

  /** @param {Line} line @param {number} faded */
  #drawLine(line, faded) {
    if (line.since <= faded) line.mark = ''
    line.tr ??= element('tr', {}, ...this.#columns.map((column) => element('td', { className: isNumeric(column) ? 'number' : '' })))
    line.tr.className = line.mark
    for (const [i, cell] of [...line.tr.cells].entries()) {
      const value = line.row[i]
      if (line.inCells?.[i] !== value) fill(cell, value, this.#columns[i])
      cell.classList.toggle('new', line.mark === 'changed' && line.before?.[i] !== value)
    }
    line.inCells = line.row
    return line.tr
  }
}

/** @param {HTMLElement} cell @param {string | null} value @param {Column} column */
function fill(cell, value, column) {
  const text = textOf(value, column)
  const plain = text.length <= MAX_PLAIN_LENGTH && !text.includes('\n')
  cell.replaceChildren(plain ? text : excerpt(text, () => openViewer(column.name, text)))
  cell.classList.toggle('null', value === null)
}
