// Shares one watch among all the components that ask for the same rows.

import { EddyError } from './errors.js'
import { LOADING } from './watch.js'

/** @import { Eddy, LiveState, Subscription } from '../eddy.js' */
/** @typedef {{state: LiveState<any>, listeners: Set<() => void>, subscription?: Subscription}} Entry */

export class Store {
  #client
  /** @type {Map<string, Entry>} By the JSON of a function's name and arguments. */
  #entries = new Map()

  /** @param {Eddy} client */
  constructor(client) {
    this.#client = client
  }

  /** Has no side effect, as React may throw a render away. @param {string} key */
  read(key) {
    return this.#entries.get(key)?.state ?? LOADING
  }

  /** Returns the function that ends the listening. @param {string} key @param {() => void} listener */
  listen(key, listener) {
    const entry = this.#entries.get(key) ?? { state: LOADING, listeners: new Set() }
    this.#entries.set(key, entry)
    entry.listeners.add(listener)
    if (!entry.subscription || entry.subscription.closed) this.#watch(key, entry)
    return () => {
      entry.listeners.delete(listener)
      // StrictMode, or a component that takes this one's place, listens again within the same task.
      queueMicrotask(() => this.#release(key, entry))
    }
  }

  /** @param {string} key @param {Entry} entry */
  #watch(key, entry) {
    const onState = (/** @type {LiveState<any>} */ state) => {
      entry.state = state
      for (const listener of entry.listeners) listener()
    }
    const [name, args] = JSON.parse(key)
    try {
      entry.subscription = this.#client.watch(name, args, onState)
    } catch (error) {
      if (!(error instanceof EddyError)) throw error
      onState({ rows: LOADING.rows, status: 'error', error }) // the client is closed
    }
  }

  /** @param {string} key @param {Entry} entry */
  #release(key, entry) {
    if (entry.listeners.size > 0 || this.#entries.get(key) !== entry) return
    this.#entries.delete(key)
    entry.subscription?.close()
  }
}
