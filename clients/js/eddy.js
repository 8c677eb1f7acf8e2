// Eddy's client for browsers and Node: live queries and change events over one WebSocket, which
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
 * @property {Row[]} rows In the query's order. A row stays the same object, also when it moves.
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
 * @property {'objects' | 'arrays' | 'text'} [format] By default 'objects'. With 'text', a row is an array of what psql would print.
 * @property {'strings' | 'json'} [numbers] By default 'strings', which keeps every digit: bigint and numeric values are strings, and so is
 *   any number within JSON that JavaScript would round. With 'json' all are JavaScript's numbers.
 * @property {number} [sort] The column, from 1, by which the server is to sort the result. Negative for a descending order.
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
 * @typedef {{subscription_id: number, seq: number, kind: string, added_rows: unknown[], removed_rows: unknown[],
 *   added_positions: number[], removed_positions: number[], error?: Failure}} Diff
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
/** The most digits that it takes to tell one float from the next. */
const FLOAT_DIGITS = 17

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

/** Logs an error that nothing handles. Node has no reportError. @param {unknown} error */
function report(error) {
  if (globalThis.reportError) globalThis.reportError(error)
  else console.error(error)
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
    report(error)
  }
}

/** Writes as text the numbers that JSON would refuse, or turn into null. @param {unknown} message */
function stringify(message) {
  return JSON.stringify(message, (_, value) => (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? `${value}` : value))
}

/** Returns a decimal number's digits, from the first to the last that is not zero. @param {string} literal */
function significantDigits(literal) {
  const digits = literal.replace(/e.*|\D/gi, '')
  return /[1-9](\d*[1-9])?/.exec(digits)?.[0] ?? ''
}

/** Reports whether a JavaScript number holds all digits of one in JSON. @param {string} literal */
function fitsNumber(literal) {
  const value = Number(literal)
  if (!/[.e]/i.test(literal)) return Number.isSafeInteger(value)
  if (!Number.isFinite(value)) return false
  const digits = significantDigits(literal)
  if (digits === significantDigits(`${value}`)) return true
  // PostgreSQL writes some large floats with more digits than JavaScript does: 1e23 is 9.999999999999999e+22.
  return /e/i.test(literal) && digits.length <= FLOAT_DIGITS && digits === significantDigits(value.toPrecision(digits.length))
}

/**
 * Turns the numbers that JSON.parse would round into strings. A reviver cannot, as Node 20 does not show it their text.
 * @param {string} json
 */
function quoteLongNumbers(json) {
  if (!/[\d.]{16}|\d[eE]/.test(json)) return json
  let inString = false
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString
    return token === '"' || inString || fitsNumber(token) ? token : `"${token}"`
  })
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

/** A query's rows, and how they have changed since they were last handed over. */
class Query {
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
  /** Set while its rows are from an earlier connection. */
  stale = false

  /** @param {string} query @param {QueryOptions<any>} options */
  constructor(query, { params, format = 'objects', numbers = 'strings', sort, tick, onResult, onError = report }) {
    const copied = params && JSON.parse(stringify(params)) // as they are sent again
    this.request = { query, params: copied, format, numbers, sort, tick, positions: true }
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
      this.#rows = []
      this.#reset = true
    }
    const removed = removeAt(this.#rows, diff.removed_positions)
    /** @type {Map<string, unknown[]>} The removed rows, by their JSON. One that is added again has only moved. */
    const leaving = new Map()
    for (const [i, row] of diff.removed_rows.entries()) {
      const key = JSON.stringify(row)
      const copies = leaving.get(key) ?? []
      copies.push(removed[i])
      leaving.set(key, copies)
    }
    const added = diff.added_rows.map((row) => {
      const moved = leaving.size > 0 ? leaving.get(JSON.stringify(row))?.pop() : undefined
      if (!moved) this.#added.add(row)
      return moved ?? row
    })
    insertAt(this.#rows, diff.added_positions, added)
    for (const copies of leaving.values()) {
      for (const row of copies) this.#forget(row)
    }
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
      call(this.onResult, result)
    }
    if (this.#failure) call(this.onError, this.#failure)
    this.#failure = undefined
  }
}

/** A position in the change log. */
class Changes {
  /** @param {string[]} tables @param {ChangeOptions} options */
  constructor(tables, { after, numbers = 'strings', onStart, onChange, onError = report }) {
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
    if (!globalThis.WebSocket) throw new Error('there is no WebSocket: start Node 20 with --experimental-websocket')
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
      socket.onmessage = (event) => this.#receive(event.data)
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

  /** @param {string} json */
  #receive(json) {
    this.#awaitMessage()
    const quoted = quoteLongNumbers(json)
    /** @type {Message} */
    const message = JSON.parse(quoted)
    /** The same message, for the subscriptions that have asked for JavaScript's numbers. */
    const rounded = quoted === json ? message : JSON.parse(json)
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
        for (const [i, change] of message.changes.entries()) {
          const subscription = this.#subscriptions.get(message.subscription_id) // a callback may close it
          if (!(subscription instanceof Changes)) break
          subscription.deliver(subscription.request.numbers === 'json' ? rounded.changes[i] : change)
        }
        return
      case 'diffs':
        for (const [i, diff] of message.diffs.entries()) {
          const subscription = this.#subscriptions.get(diff.subscription_id)
          if (!(subscription instanceof Query)) continue
          subscription.apply(subscription.request.numbers === 'json' ? rounded.diffs[i] : diff)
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
