import { EddyError, notify, report } from './errors.js'
import { copy } from './json.js'
import { applyDiff } from './rows.js'

/** @import { Column, QueryOptions } from '../eddy.js' */
/** @import { Diff, Subscribed } from './messages.js' */

/** The rows of a query in SQL, and how they have changed since they were last handed over. */
export class Query {
  /** @type {Column[]} */
  #columns = []
  /** @type {unknown[]} */
  #rows = []
  /** @type {Set<unknown>} */
  #added = new Set()
  /** @type {unknown[]} */
  #removed = []
  #reset = false
  #changed = false
  #seq = 0
  /** @type {EddyError | undefined} */
  #failure
  #onResult
  #onError
  /** Set while its rows are from an earlier connection. */
  stale = false

  /** @param {string} query @param {QueryOptions<any>} options */
  constructor(query, { params, format = 'objects', numbers = 'strings', sort, tick, onResult, onError = report }) {
    this.request = { query, params: params && copy(params), format, numbers, sort, tick, positions: true }
    this.#onResult = onResult
    this.#onError = onError
  }

  /** @param {Subscribed} message */
  start({ columns }) {
    this.#columns = columns
  }

  interrupt() {
    this.stale = this.#seq > 0
  }

  /** @param {EddyError} error */
  end(error) {
    notify(this.#onError, error)
  }

  /** @param {Diff} diff */
  apply(diff) {
    this.stale = false
    this.#failure = diff.error && new EddyError(diff.error)
    if (this.#failure) return
    if (diff.kind === 'snapshot') {
      for (const row of this.#rows) this.#forget(row)
      this.#rows = []
      this.#reset = true
    }
    const { added, removed } = applyDiff(this.#rows, diff)
    for (const row of added) this.#added.add(row)
    for (const row of removed) this.#forget(row)
    this.#seq = diff.seq
    this.#changed = true
  }

  /** @param {unknown} row */
  #forget(row) {
    if (!this.#added.delete(row)) this.#removed.push(row)
  }

  publish() {
    if (this.#changed) {
      const result = {
        rows: [...this.#rows], added: [...this.#added], removed: this.#removed, reset: this.#reset, columns: this.#columns, seq: this.#seq,
      }
      this.#added.clear()
      this.#removed = []
      this.#changed = this.#reset = false
      notify(this.#onResult, result)
    }
    const failure = this.#failure
    this.#failure = undefined
    if (failure) notify(this.#onError, failure)
  }
}
