// Eddy's client for the browser: live queries and change events over one WebSocket, which
// reconnects and resumes by itself. docs/http.md describes the messages.

/** @typedef {{user?: string, password?: string, token?: string}} Credentials */
/** @typedef {'connecting' | 'open' | 'closed'} Status */
/** @typedef {{code: string, message: string, detail?: string, hint?: string, position?: number}} Failure */
/** @typedef {{name: string, type: string}} Column */

/**
 * @typedef {object} Options
 * @property {string} [database]
 * @property {Credentials | (() => Promise<Credentials>)} [credentials] A function is called for each connection.
 * @property {(status: Status, cause?: unknown) => void} [onStatus] After 'closed', nothing is tried again.
 */

/**
 * @template Row
 * @typedef {object} Result
 * @property {Row[]} rows The last snapshot's, in the query's order, and then those added since. A row stays the same object.
 * @property {Row[]} added
 * @property {Row[]} removed
 * @property {boolean} reset Set if a snapshot has replaced all rows.
 * @property {Column[]} columns
 * @property {number} seq The commit of the last change.
 */

/**
 * @template Row
 * @typedef {object} QueryOptions
 * @property {unknown[]} [params] The values of $1, $2 and so on.
 * @property {'objects' | 'arrays'} [format] By default 'objects'.
 * @property {'strings' | 'json'} [numbers] By default 'strings', which keeps bigint and numeric values exact.
 * @property {string} [tick]
 * @property {(result: Result<Row>) => void} onResult
 * @property {(error: EddyError) => void} [onError] Unless the subscription is closed, a later result means that it has recovered.
 */

/**
 * @typedef {object} Change
 * @property {number} seq
 * @property {number} commit_seq
 * @property {string} committed_at
 * @property {string} table_name
 * @property {'insert' | 'update' | 'delete' | 'truncate'} op
 * @property {Record<string, unknown> | null} key
 * @property {Record<string, unknown> | null} old_row
 * @property {Record<string, unknown> | null} new_row
 * @property {string} role_name
 * @property {string | null} actor
 * @property {boolean} last_in_commit
 */

/**
 * @typedef {object} ChangeOptions
 * @property {number} [after] The seq of the last event that is not wanted.
 * @property {'strings' | 'json'} [numbers] By default 'strings'.
 * @property {() => void} [onStart] Called once, when no later change can be missed.
 * @property {(change: Change) => void} onChange
 * @property {(error: EddyError) => void} [onError] The subscription is closed.
 */

/** @typedef {{readonly closed: boolean, close(): void}} Subscription */

/**
 * @typedef {{subscription_id: number, seq: number, kind: string, added_rows: unknown[], removed_rows: unknown[], error?: Failure}} Diff
 * @typedef {{type: 'subscribed', subscription_id: number, columns: Column[], after: string}} Subscribed
 * @typedef {Subscribed | {type: 'ready' | 'heartbeat' | 'unsubscribed'} | {type: 'diffs', diffs: Diff[]}
 *   | {type: 'changes', subscription_id: number, changes: Change[]} | {type: 'error', subscription_id?: number, error: Failure}} Message
 */

const FIRST_RETRY_MS = 200
const LAST_RETRY_MS = 10_000
/** The server sends something at least every 15 seconds. */
const SILENCE_MS = 40_000
/** The server closes with this status when the same request would fail again. */
const POLICY_VIOLATION = 1008

/** An error from the server. Its code is a SQLSTATE. */
export class EddyError extends Error {
  /** @param {Failure} failure */
  constructor(failure) {
    super(failure.message)
    this.name = 'EddyError'
    this.code = failure.code
    this.detail = failure.detail
    this.hint = failure.hint
    this.position = failure.position
  }
}

/**
 * Keeps a callback's exception from cutting short a message, whose other rows would be lost.
 * @template {unknown[]} Arguments
 * @param {((...values: Arguments) => void) | undefined} callback
 * @param {Arguments} values
 */
function call(callback, ...values) {
  try {
    callback?.(...values)
  } catch (error) {
    reportError(error)
  }
}

/** Writes as text the numbers that JSON would refuse, or turn into null. @param {unknown} message */
function stringify(message) {
  return JSON.stringify(message, (_, value) => (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? `${value}` : value))
}

/** A query's rows, and how they have changed since they were last handed over. */
class Query {
  /** @type {Column[]} */
  #columns = []
  /** @type {Set<unknown>} */
  #rows = new Set()
  /** @type {Map<string, unknown[]>} The copies of each row, by its JSON. */
  #copies = new Map()
  /** @type {Set<unknown>} */
  #added = new Set()
  /** @type {unknown[]} */
  #removed = []
  #reset = false
  #changed = false
  #seq = 0
  /** @type {EddyError | undefined} */
  #failure
  /** Set while its rows are from an earlier connection. */
  stale = false

  /** @param {string} query @param {QueryOptions<any>} options */
  constructor(query, { params, format = 'objects', numbers = 'strings', tick, onResult, onError = reportError }) {
    this.request = { query, params: params && JSON.parse(stringify(params)), format, numbers, tick } // a copy, as it is sent again
    this.onResult = onResult
    this.onError = onError
  }

  /** @param {Subscribed} message */
  start({ columns }) {
    this.#columns = columns
  }

  interrupt() {
    this.stale = this.#seq > 0
  }

  /** @param {Diff} diff */
  apply(diff) {
    this.stale = false
    this.#failure = diff.error && new EddyError(diff.error)
    if (this.#failure) return
    if (diff.kind === 'snapshot') {
      for (const row of this.#rows) this.#forget(row)
      this.#copies.clear()
      this.#reset = true
    }
    for (const row of diff.removed_rows) {
      const key = JSON.stringify(row)
      const copies = this.#copies.get(key) ?? []
      this.#forget(copies.pop())
      if (copies.length === 0) this.#copies.delete(key)
    }
    for (const row of diff.added_rows) {
      const key = JSON.stringify(row)
      const copies = this.#copies.get(key) ?? []
      copies.push(row)
      this.#copies.set(key, copies)
      this.#rows.add(row)
      this.#added.add(row)
    }
    this.#seq = diff.seq
    this.#changed = true
  }

  /** @param {unknown} row */
  #forget(row) {
    this.#rows.delete(row)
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
      call(this.onResult, result)
    }
    if (this.#failure) call(this.onError, this.#failure)
    this.#failure = undefined
  }
}

/** A position in the change log. */
class Changes {
  /** @param {string[]} tables @param {ChangeOptions} options */
  constructor(tables, { after, numbers = 'strings', onStart, onChange, onError = reportError }) {
    /** @type {{tables: string[], numbers: string, after?: number | string}} */
    this.request = { tables, numbers, after }
    this.onStart = onStart
    this.onChange = onChange
    this.onError = onError
  }

  /** @param {Subscribed} message */
  start({ after }) {
    this.request.after = after
    call(this.onStart)
    this.onStart = undefined
  }

  /** @param {Change} change */
  deliver(change) {
    this.request.after = change.seq
    call(this.onChange, change)
  }
}

/** One connection. After each message, all of its queries stand at the same commit. */
export class Eddy {
  #url
  #options
  /** @type {Status} */
  #status = 'connecting'
  /** @type {WebSocket | undefined} */
  #socket
  /** @type {Map<number, Query | Changes>} */
  #subscriptions = new Map()
  /** @type {Set<Query>} Those with something to hand over. */
  #unpublished = new Set()
  #lastId = 0
  /** @type {EddyError | undefined} The server's reason for ending the socket. */
  #farewell
  /** @type {ReturnType<typeof setTimeout> | undefined} For the next attempt, or for giving this one up. */
  #timer
  #retryMs = FIRST_RETRY_MS
  #silenceMs = SILENCE_MS

  /** @param {string | URL} url That of the server's --http. @param {Options} [options] */
  constructor(url, options = {}) {
    this.#url = `${new URL(url)}`.replace(/^http/, 'ws').replace(/\/?$/, '/v1/ws')
    this.#options = options
    this.#connect()
  }

  get status() {
    return this.#status
  }

  /**
   * Keeps a query's rows current.
   * @template [Row=Record<string, unknown>]
   * @param {string} sql
   * @param {QueryOptions<Row>} options
   * @returns {Subscription}
   */
  query(sql, options) {
    return this.#add(new Query(sql, options))
  }

  /**
   * Delivers each change to some tables once, in order.
   * @param {string | string[]} tables
   * @param {ChangeOptions} options
   * @returns {Subscription}
   */
  changes(tables, options) {
    return this.#add(new Changes([tables].flat(), options))
  }

  /** Ends the connection and all subscriptions. */
  close() {
    this.#hangUp()
    this.#subscriptions.clear()
    this.#unpublished.clear()
    this.#setStatus('closed', this.#farewell)
  }

  /** @param {Query | Changes} subscription @returns {Subscription} */
  #add(subscription) {
    if (this.#status === 'closed') throw new Error('the connection is closed')
    const id = ++this.#lastId
    const subscriptions = this.#subscriptions
    subscriptions.set(id, subscription)
    if (this.#status === 'open') this.#send({ type: 'subscribe', subscription_id: id, ...subscription.request })
    return {
      get closed() {
        return !subscriptions.has(id)
      },
      close: () => {
        if (this.#remove(id) && this.#status === 'open') this.#send({ type: 'unsubscribe', subscription_id: id })
      },
    }
  }

  /** @param {number} id */
  #remove(id) {
    const subscription = this.#subscriptions.get(id)
    this.#subscriptions.delete(id)
    if (subscription instanceof Query) this.#unpublished.delete(subscription)
    return subscription
  }

  /** @param {object} message */
  #send(message) {
    this.#socket?.send(stringify(message))
  }

  /** @param {Status} status @param {unknown} [cause] */
  #setStatus(status, cause) {
    if (this.#status === 'closed') return
    this.#status = status
    call(this.#options.onStatus, status, cause)
  }

  async #connect() {
    try {
      const { credentials, database } = this.#options
      const given = await (typeof credentials === 'function' ? credentials() : credentials)
      if (this.#status === 'closed') return
      const socket = (this.#socket = new WebSocket(this.#url))
      socket.onopen = () => this.#send({ type: 'login', database, user: given?.user, password: given?.password, token: given?.token })
      socket.onmessage = (event) => this.#receive(JSON.parse(event.data))
      socket.onclose = (event) => this.#lost(event.code)
      this.#awaitMessage()
    } catch (error) {
      if (this.#status !== 'closed') this.#retry(error)
    }
  }

  #awaitMessage() {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => {
      this.#silenceMs *= 2 // it may be one large message on a slow link
      this.#retry(new Error('the server has fallen silent'))
    }, this.#silenceMs)
  }

  #hangUp() {
    clearTimeout(this.#timer)
    if (!this.#socket) return
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null
    this.#socket.close()
    this.#socket = undefined
  }

  /** @param {number} code */
  #lost(code) {
    const cause = this.#farewell
    const renewable = cause?.code === '28000' && typeof this.#options.credentials === 'function'
    if (!cause || code !== POLICY_VIOLATION || renewable) return this.#retry(cause)
    const subscriptions = [...this.#subscriptions.values()]
    this.close()
    for (const { onError } of subscriptions) call(onError, cause)
  }

  /** @param {unknown} cause */
  #retry(cause) {
    this.#hangUp()
    this.#farewell = undefined
    for (const subscription of this.#subscriptions.values()) {
      if (subscription instanceof Query) subscription.interrupt()
    }
    this.#timer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random() / 2))
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS)
    this.#setStatus('connecting', cause)
  }

  /** @param {Message} message */
  #receive(message) {
    this.#awaitMessage()
    switch (message.type) {
      case 'ready':
        for (const [id, { request }] of this.#subscriptions) this.#send({ type: 'subscribe', subscription_id: id, ...request })
        return this.#setStatus('open')
      case 'heartbeat': // the connection has lasted
        this.#retryMs = FIRST_RETRY_MS
        break
      case 'subscribed':
        return this.#subscriptions.get(message.subscription_id)?.start(message)
      case 'changes':
        for (const change of message.changes) {
          const subscription = this.#subscriptions.get(message.subscription_id) // a callback may close it
          if (subscription instanceof Changes) subscription.deliver(change)
        }
        return
      case 'diffs':
        for (const diff of message.diffs) {
          const subscription = this.#subscriptions.get(diff.subscription_id)
          if (!(subscription instanceof Query)) continue
          subscription.apply(diff)
          this.#unpublished.add(subscription)
        }
        break
      case 'error':
        if (message.subscription_id === undefined) this.#farewell = new EddyError(message.error)
        else call(this.#remove(message.subscription_id)?.onError, new EddyError(message.error))
    }
    this.#publish()
  }

  /** After a reconnection it waits for every query, so that old results are never mixed with new. */
  #publish() {
    for (const subscription of this.#subscriptions.values()) {
      if (subscription instanceof Query && subscription.stale) return
    }
    for (const query of this.#unpublished) {
      this.#unpublished.delete(query)
      query.publish()
    }
  }
}
