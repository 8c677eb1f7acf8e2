// A logged-in WebSocket that replaces itself when it breaks, and its token before that expires.

import { openSocket } from '#websocket'
import { EddyError, INVALID_AUTHORIZATION, report } from './errors.js'
import { quoteLongNumbers, stringify } from './json.js'
import { identityOf, refreshDelay } from './tokens.js'

/** @import { Credentials, Options } from '../eddy.js' */
/** @import { Message } from './messages.js' */

/**
 * @typedef {object} Events
 * @property {(userChanged: boolean) => void} onReady
 * @property {(message: Message, rounded: any) => void} onMessage `rounded` is the same message, with JavaScript's numbers.
 * @property {(cause: unknown) => void} onBreak Another attempt follows.
 * @property {(cause: unknown) => void} onRefusal None follows.
 */

const FIRST_RETRY_MS = 200
const LAST_RETRY_MS = 10_000
/** The server sends something at least every 15 seconds. */
const SILENCE_MS = 40_000
/** The server closes with this status when the same request would fail again. */
const POLICY_VIOLATION = 1008
/** The server's limit of 1 MiB, less room for a message's type and id. */
const MAX_REQUEST_BYTES = 2 ** 20 - 64

/** Returns the error for a request over which the server would end the socket, with all else that is on it. @param {object} request */
export function checkSize(request) {
  if (new TextEncoder().encode(stringify(request)).length <= MAX_REQUEST_BYTES) return undefined
  return new EddyError({ code: '54000', message: `the request is longer than ${MAX_REQUEST_BYTES} bytes` })
}

export class Connection {
  #url
  #options
  #events
  #closed = false
  /** @type {WebSocket | undefined} */
  #socket
  /** @type {Credentials} Those that the socket has last been given. */
  #credentials = {}
  /** @type {string | undefined} Who has last logged in. */
  #identity
  /** @type {number | undefined} When the open socket's JSON Web Token expires. */
  #expiry
  /** @type {EddyError | undefined} The server's reason for ending the socket. */
  #farewell
  /** @type {ReturnType<typeof setTimeout> | undefined} For the next attempt, or for giving this one up. */
  #timer
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #refreshTimer
  /** Counts the requests for a new token, so that a late answer cannot replace a newer one. */
  #refreshes = 0
  #retryMs = FIRST_RETRY_MS
  #silenceMs = SILENCE_MS

  /** @param {string | URL} url @param {Options} options @param {Events} events */
  constructor(url, options, events) {
    this.#url = `${new URL(url)}`.replace(/^http/, 'ws').replace(/\/?$/, '/v1/ws')
    this.#options = options
    this.#events = events
    this.#connect()
  }

  /** @param {object} message */
  send(message) {
    this.#socket?.send(stringify(message))
  }

  close() {
    this.#closed = true
    this.#hangUp()
  }

  /** Gives the open socket a new token. Without one there is nothing to do, as the next connection asks for its own. */
  async refresh() {
    if (this.#expiry === undefined) return
    const turn = ++this.#refreshes
    this.#scheduleRefresh() // in case no new token comes
    const { token } = await this.#askForCredentials()
    if (turn !== this.#refreshes || token === this.#credentials.token) return
    this.#credentials = { token }
    this.send({ type: 'refresh', token })
  }

  #scheduleRefresh() {
    clearTimeout(this.#refreshTimer)
    if (this.#expiry === undefined || typeof this.#options.credentials !== 'function') return
    this.#refreshTimer = setTimeout(() => this.refresh().catch(report), refreshDelay(this.#expiry))
  }

  async #askForCredentials() {
    const { credentials } = this.#options
    const given = await (typeof credentials === 'function' ? credentials() : credentials)
    if (typeof given === 'string') throw new TypeError('credentials must be an object, such as { token }')
    return given ?? {}
  }

  async #connect() {
    let credentials
    try {
      credentials = await this.#askForCredentials()
    } catch (error) {
      if (!this.#closed) this.#retry(error)
      return
    }
    if (this.#closed) return
    try {
      this.#open(credentials)
    } catch (error) {
      report(error)
      this.#events.onRefusal(error)
    }
  }

  /** @param {Credentials} credentials */
  #open(credentials) {
    const { database, as } = this.#options
    const { user, password, token } = credentials
    const socket = openSocket(this.#url)
    socket.onopen = () => this.send({ type: 'login', database, user, password, token, as })
    socket.onmessage = (event) => this.#receive(event.data)
    socket.onclose = (event) => this.#lost(event.code)
    this.#socket = socket
    this.#credentials = credentials
    this.#awaitMessage()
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
    clearTimeout(this.#refreshTimer)
    this.#refreshes++
    this.#expiry = undefined
    this.#farewell = undefined
    if (!this.#socket) return
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null
    this.#socket.close()
    this.#socket = undefined
  }

  /** @param {number} code */
  #lost(code) {
    const cause = this.#farewell
    const renewable = cause?.code === INVALID_AUTHORIZATION && typeof this.#options.credentials === 'function'
    if (!cause || code !== POLICY_VIOLATION || renewable) this.#retry(cause)
    else this.#events.onRefusal(cause)
  }

  /** @param {unknown} cause */
  #retry(cause) {
    this.#hangUp()
    this.#timer = setTimeout(() => this.#connect(), this.#retryMs * (0.5 + Math.random() / 2))
    this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS)
    this.#events.onBreak(cause)
  }

  /** @param {string} json */
  #receive(json) {
    this.#awaitMessage()
    const quoted = quoteLongNumbers(json)
    /** @type {Message} */
    const message = JSON.parse(quoted)
    switch (message.type) {
      case 'ready':
        this.#expiresAt(message.expires_at)
        return this.#loggedIn()
      case 'refreshed':
        return this.#expiresAt(message.expires_at)
      case 'heartbeat': // the connection has lasted
        this.#retryMs = FIRST_RETRY_MS
        return
      case 'error':
        if (message.id !== undefined || message.subscription_id !== undefined) break
        this.#farewell = new EddyError(message.error)
        return
    }
    this.#events.onMessage(message, quoted === json ? message : JSON.parse(json))
  }

  /** @param {string | undefined} time */
  #expiresAt(time) {
    this.#expiry = time ? Date.parse(time) : undefined
    this.#scheduleRefresh()
  }

  #loggedIn() {
    const previous = this.#identity
    this.#identity = identityOf(this.#credentials, this.#expiry !== undefined)
    this.#events.onReady(previous !== undefined && previous !== this.#identity)
  }
}
