// The chart of a numeric result: a line over time for a single row of numbers, and otherwise a bar for each row on the grid's page.

import { element } from './dom.js'
import { isNumeric, shortened, textOf } from './values.js'

/** @typedef {import('./values.js').Row} Row */

/** The line covers this long, with at most two points in each step. */
const WINDOW_MS = 60_000, STEP_MS = 100
const WIDTH = 600, HEIGHT = 200

/** @param {string} tag @param {Record<string, string>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag)
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value)
  return made
}

/** A null, a NaN or an infinity has no place on an axis. @param {unknown} value */
const plottable = (value) => value !== null && Number.isFinite(Number(value))

/** Also puts the text in a tooltip, as it may not fit. @param {Element} box @param {string} text */
function setText(box, text) {
  if (box.textContent !== text) Object.assign(box, { textContent: text, title: text })
}

export class Chart {
  #box
  #columns
  /** The indexes of the columns that can be plotted. */
  #measures
  #measure
  #chips = element('div', { className: 'chips' })
  #plot = element('div')
  /** @type {{at: number, row: Row}[]} */
  #history = []

  /**
   * @param {HTMLElement} box
   * @param {import('../eddy.js').Column[]} columns
   * @param {() => void} redraw Asks for a call of draw.
   */
  constructor(box, columns, redraw) {
    this.#box = box
    this.#columns = columns
    this.#measures = columns.flatMap((column, i) => (isNumeric(column) && !/(^|_)id$/.test(column.name) ? [i] : []))
    this.#measure = this.#measures.at(-1) ?? -1
    for (const i of this.#measures) {
      const onclick = () => {
        this.#measure = i
        redraw()
      }
      this.#chips.append(element('button', { onclick }, columns[i].name))
    }
    box.replaceChildren(this.#chips, this.#plot)
  }

  /** @param {Row[]} rows */
  record(rows) {
    const at = performance.now()
    if (rows.length !== 1 || this.#measures.length < this.#columns.length) {
      this.#history = []
      return
    }
    const beforeLast = this.#history.at(-2)
    if (beforeLast && at - beforeLast.at < STEP_MS) this.#history.pop()
    this.#history.push({ at, row: rows[0] })
    while (this.#history[1]?.at < at - WINDOW_MS) this.#history.shift()
  }

  /** Reports whether the chart moves with time. @param {Row[]} rows */
  draw(rows) {
    this.#box.hidden = this.#measure < 0 || rows.length === 0
    if (this.#box.hidden) return false
    for (const [i, chip] of [...this.#chips.children].entries()) chip.ariaPressed = `${this.#measures[i] === this.#measure}`
    if (this.#history.length) this.#drawLine(rows[0][this.#measure])
    else this.#drawBars(rows)
    return this.#history.length > 0
  }

  /**
   * Names the bars by the columns that cannot be plotted. Where that does not tell them
   * apart, as under GROUP BY year, the other numbers join in from the left.
   * @param {Row[]} rows
   */
  #labels(rows) {
    const spare = this.#measures.filter((i) => i !== this.#measure)
    for (;;) {
      const naming = [...this.#columns.keys()].filter((i) => i !== this.#measure && !spare.includes(i))
      const labels = rows.map((row) => naming.map((i) => this.#textOf(row[i], i)).join(' · '))
      if (spare.length === 0 || (naming.length > 0 && new Set(labels).size === labels.length)) return labels
      spare.shift()
    }
  }

  /** @param {string | null} value @param {number} column */
  #textOf(value, column = this.#measure) {
    return shortened(textOf(value, this.#columns[column]))
  }

  /** @param {Row[]} rows */
  #drawBars(rows) {
    const labels = this.#labels(rows)
    const values = rows.map((row) => (plottable(row[this.#measure]) ? Number(row[this.#measure]) : 0))
    const low = Math.min(0, ...values), span = Math.max(0, ...values) - low || 1
    if (this.#plot.className !== 'bars' || this.#plot.children.length !== rows.length) {
      const bar = () => element('div', {}, element('span'), element('div', {}, element('i')), element('b'))
      this.#plot.replaceChildren(...rows.map(bar))
      this.#plot.className = 'bars'
    }
    for (const [i, row] of rows.entries()) {
      const [name, track, figure] = this.#plot.children[i].children
      setText(name, labels[i])
      setText(figure, this.#textOf(row[this.#measure]))
      const { style } = /** @type {HTMLElement} */ (track.firstChild)
      style.marginLeft = `${(100 * (Math.min(0, values[i]) - low)) / span}%`
      style.width = `${(100 * Math.abs(values[i])) / span}%`
    }
  }

  /** A value holds until the next commit, so the line goes in steps. @param {string | null} latest */
  #drawLine(latest) {
    const now = performance.now()
    const points = this.#history.filter(({ row }) => plottable(row[this.#measure])).map(({ at, row }) => ({ at, text: row[this.#measure] }))
    const sorted = points.map(({ text }) => text).sort((a, b) => Number(a) - Number(b))
    const low = Number(sorted[0]), range = Number(sorted.at(-1)) - low
    const span = Math.min(WINDOW_MS, Math.max(WINDOW_MS / 12, now - this.#history[0].at))
    const x = (/** @type {number} */ at) => Math.max(0, WIDTH * (1 - (now - at) / span))
    const y = (/** @type {unknown} */ value) => HEIGHT * (range ? 0.9 - (0.8 * (Number(value) - low)) / range : 0.5)
    const svg = shape('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none' })
    if (points.length) {
      const steps = points.map(({ at, text }, i) => (i ? `H${x(at)}V${y(text)}` : `M${x(at)} ${y(text)}`)).join('') + `H${WIDTH}`
      svg.append(shape('path', { class: 'area', d: `${steps}V${HEIGHT}H${x(points[0].at)}Z` }), shape('path', { class: 'stroke', d: steps }))
    }
    const caption = [`Last ${Math.round(span / 1000)} seconds`, range ? `${this.#textOf(sorted[0])} to ${this.#textOf(sorted[sorted.length - 1])}` : '']
    this.#plot.className = 'line'
    this.#plot.replaceChildren(element('b', {}, this.#textOf(latest)), svg, element('p', {}, ...caption.map((text) => element('span', {}, text))))
  }
}
