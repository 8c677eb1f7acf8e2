// One live query on show: its subscription, its grid and chart, and the line that says how it is doing.

import { Chart } from './chart.js'
import { byId, count, element, showProblem } from './dom.js'
import { Grid } from './grid.js'

/** The least time between two drawings. */
const FRAME_MS = 100

/** @typedef {import('../eddy.js').Result<import('./values.js').Row>} Result */
/**
 * @typedef {object} Subject
 * @property {string} sql
 * @property {number} [sort] The heading by which it is sorted.
 * @property {import('./runas.js').User} [as] The user as whom it runs, on a socket of its own.
 */

export class Watch {
  /** @type {'running' | 'live' | 'failing' | 'disconnected' | 'stopped'} */
  #state = 'running'
  /** @type {import('../eddy.js').Subscription | undefined} */
  #subscription
  /** @type {{grid: Grid, chart: Chart, layout: string} | undefined} */
  #view
  /** @type {Result | undefined} */
  #result
  /** @type {number | undefined} The sort of the rows on show, which follows the subject's. */
  #shownSort
  #timer = 0
  #connection
  #onPosition

  /**
   * @param {import('../eddy.js').Eddy} connection
   * @param {Subject} subject
   * @param {(position: number) => void} onPosition Takes the place in the query at which an error is.
   */
  constructor(connection, subject, onPosition) {
    this.#connection = connection
    this.subject = subject
    this.#onPosition = onPosition
    this.#subscribe()
  }

  get stopped() {
    return this.#state === 'stopped'
  }

  /** Ends the subscription, and leaves its last result on show. */
  stop() {
    this.#subscription?.close()
    this.#setState('stopped')
  }

  /** Says that the rows may be out of date, until the next result. */
  disconnect() {
    if (!this.stopped) this.#setState('disconnected')
  }

  #subscribe() {
    this.#subscription?.close()
    this.#subscription = this.#connection.query(this.subject.sql, {
      format: 'text',
      sort: this.subject.sort,
      onResult: (/** @type {Result} */ result) => this.#receive(result),
      onError: (error) => this.#fail(error),
    })
    const opening = this.subject.as && !this.#result
    this.#setState(this.#connection.status === 'open' || opening ? 'running' : 'disconnected')
  }

  /** Goes from ascending to descending, and then back to the query's own order. @param {number} column */
  #sortBy(column) {
    if (this.#connection.status === 'closed') return
    const { sort, ...unsorted } = this.subject
    if (sort === column) this.subject = { ...unsorted, sort: -column }
    else if (sort === -column) this.subject = unsorted
    else this.subject = { ...unsorted, sort: column }
    this.#subscribe()
  }

  /** @param {Result} result */
  #receive(result) {
    const layout = JSON.stringify(result.columns)
    if (this.#view?.layout !== layout) {
      const redraw = () => this.#drawSoon()
      const grid = new Grid(byId('grid'), result.columns, (column) => this.#sortBy(column), redraw)
      this.#view = { grid, chart: new Chart(byId('chart'), result.columns, redraw), layout }
      this.#shownSort = undefined
    }
    this.#view.grid.apply(result)
    this.#view.chart.record(result.rows)
    this.#result = result
    showProblem(byId('query-problem'))
    if (this.#shownSort !== this.subject.sort) {
      this.#shownSort = this.subject.sort
      this.#view.grid.showSort(this.#shownSort)
    }
    if (this.#state === 'live') this.#drawSoon()
    else this.#setState('live')
  }

  /** @param {import('../eddy.js').EddyError} error */
  #fail(error) {
    if (this.stopped) return
    showProblem(byId('query-problem'), error)
    if (error.position) this.#onPosition(error.position)
    this.#setState(this.#subscription?.closed ? 'stopped' : 'failing')
  }

  /** @param {'running' | 'live' | 'failing' | 'disconnected' | 'stopped'} state */
  #setState(state) {
    this.#state = state
    byId('stop').hidden = this.stopped
    this.#draw()
  }

  #drawSoon() {
    this.#timer ||= setTimeout(() => this.#draw(), FRAME_MS)
  }

  #draw() {
    clearTimeout(this.#timer)
    this.#timer = 0
    const state = element('span', { className: `state ${this.#state}` }, this.#state)
    if (!this.#view || !this.#result) {
      byId('summary').replaceChildren(state)
      return
    }
    byId('summary').replaceChildren(state, `${count(this.#result.rows.length, 'row')} as of commit ${this.#result.seq}`)
    byId('result').hidden = false
    const { rows, fading } = this.#view.grid.draw(!this.stopped)
    const moving = this.#view.chart.draw(rows) && this.#state === 'live'
    if (fading || moving) this.#drawSoon()
  }
}
