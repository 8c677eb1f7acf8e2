import { EddyError, notify, report } from './errors.js'
import { copy } from './json.js'
import { applyDiff, RowPool } from './rows.js'

/** @import { LiveState } from '../eddy.js' */
/** @typedef {(rows: any[], args: any) => readonly any[]} Update */

/** @type {LiveState<never>} */
export const LOADING = Object.freeze({ rows: Object.freeze([]), status: 'loading', error: undefined })

const FIRST_RETRY_MS = 1000
const LAST_RETRY_MS = 30_000

/**
 * A watched function. What it shows is always computed anew from the server's confirmed rows and the optimistic
 * updates that those do not include yet, so taking an update back needs no inverse.
 */
export class Watch {
  /** @type {unknown[]} The rows as of the last diff, which after a reconnection may be ahead of other queries'. */
  #received = []
  /** @type {EddyError | undefined} */
  #failure
  /** Set if either of those has changed since it was last confirmed. */
  #changed = false
  /** @type {LiveState<any>} The server's state at the commit at which all the connection's queries are shown. */
  #confirmed = LOADING
  /** @type {LiveState<any>} */
  #shown = LOADING
  /** @type {WeakMap<object, unknown>} For a row, the equal one that was on show first, and stands in for it. */
  #standIns = new WeakMap()
  #retryMs = FIRST_RETRY_MS
  #onState
  /** Set while its rows are from an earlier connection. */
  stale = false
  /** @type {ReturnType<typeof setTimeout> | undefined} For subscribing again after a quota has refused it. */
  retryTimer

  /** @param {string} name @param {object} args @param {(state: LiveState<any>) => void} onState */
  constructor(name, args, onState) {
    this.request = { function: name, args: copy(args), format: 'objects', numbers: 'strings', positions: true }
    this.#onState = onState
  }

  start() {}

  interrupt() {
    clearTimeout(this.retryTimer)
    if (this.#confirmed.status === 'live') this.#confirmed = { ...this.#confirmed, status: 'reconnecting' }
    this.stale = this.#confirmed.status === 'reconnecting'
    this.#changed = false
  }

  /** @param {EddyError} error */
  end(error) {
    this.stale = false
    this.#failure = error
    this.#changed = true
    this.confirm()
    this.show([])
  }

  nextRetryMs() {
    const delay = this.#retryMs
    this.#retryMs = Math.min(2 * delay, LAST_RETRY_MS)
    return delay
  }

  /** @param {import('./messages.js').Diff} diff */
  apply(diff) {
    this.stale = false
    this.#changed = true
    this.#failure = diff.error && new EddyError(diff.error)
    if (this.#failure) return
    if (diff.kind === 'snapshot') this.#received = []
    applyDiff(this.#received, diff)
  }

  /** Takes what has been received as the rows to build on. */
  confirm() {
    if (!this.#changed) return
    this.#changed = false
    if (this.#failure) this.#confirmed = { rows: LOADING.rows, status: 'error', error: this.#failure }
    else this.#confirmed = { rows: [...this.#received], status: 'live', error: undefined }
  }

  /** Tells the listener of the state under these updates, unless it is the same as before. @param {Update[]} updates */
  show(updates) {
    const { status, error } = this.#confirmed
    const hasRows = status === 'live' || status === 'reconnecting'
    const rows = this.#keepIdentities(hasRows ? this.#predict(updates) : [])
    if (rows === this.#shown.rows && status === this.#shown.status && error === this.#shown.error) return
    this.#shown = { rows, status, error }
    notify(this.#onState, this.#shown)
  }

  /** An update that fails is reported and left out: it is only a guess. @param {Update[]} updates */
  #predict(updates) {
    let rows = this.#confirmed.rows
    for (const update of updates) {
      try {
        const updated = update([...rows], this.request.args)
        if (!Array.isArray(updated) || !updated.every((row) => row && typeof row === 'object')) {
          throw new TypeError(`an optimistic update of ${this.request.function} must return an array of rows`)
        }
        rows = updated
      } catch (error) {
        report(error)
      }
    }
    return rows
  }

  /** Puts the objects on show in the place of equal rows, and returns the array on show if nothing differs. @param {readonly any[]} next */
  #keepIdentities(next) {
    const before = this.#shown.rows
    const known = next.map((row) => this.#standIns.get(row) ?? row)
    const staying = new Set(known)
    const leaving = new RowPool()
    for (const row of before) {
      if (!staying.has(row)) leaving.put(row)
    }
    const onShow = new Set(before)
    const rows = known.map((row, i) => {
      const standIn = onShow.has(row) ? undefined : leaving.take(row)
      if (standIn) this.#standIns.set(next[i], standIn)
      return standIn ?? row
    })
    const same = rows.length === before.length && rows.every((row, i) => row === before[i])
    return same ? before : rows
  }
}
