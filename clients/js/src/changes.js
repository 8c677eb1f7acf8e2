import { notify, report } from './errors.js'

/** @import { Change, ChangeOptions, EddyError } from '../eddy.js' */

/** A position in the change log. */
export class Changes {
  #onStart
  #onChange
  #onError

  /** @param {string[]} tables @param {ChangeOptions} options */
  constructor(tables, { after, numbers = 'strings', onStart, onChange, onError = report }) {
    /** @type {{tables: string[], numbers: string, after?: number | string}} */
    this.request = { tables, numbers, after }
    this.#onStart = onStart
    this.#onChange = onChange
    this.#onError = onError
  }

  /** @param {import('./messages.js').Subscribed} message */
  start({ after }) {
    this.request.after = after
    notify(this.#onStart)
    this.#onStart = undefined
  }

  /** @param {Change} change */
  deliver(change) {
    this.request.after = change.seq
    notify(this.#onChange, change)
  }

  /** @param {EddyError} error */
  end(error) {
    notify(this.#onError, error)
  }
}
