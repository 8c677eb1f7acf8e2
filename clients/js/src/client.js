// Hands each of a connection's messages to its subscription or call, and shows their effects together.

import { Call, Calls } from './calls.js'
import { Changes } from './changes.js'
import { checkSize, Connection } from './connection.js'
import { EddyError, INVALID_AUTHORIZATION, notify, QUOTA_EXCEEDED } from './errors.js'
import { Query } from './query.js'
import { Watch } from './watch.js'

/** @import * as Public from '../eddy.js' */
/** @import * as Messages from './messages.js' */

const closedError = () => new EddyError({ code: '08003', message: 'the connection is closed' })

/** @implements {Public.Eddy} */
export class Eddy {
  #connection
  #onStatus
  /** @type {Public.Status} */
  #status = 'connecting'
  /** @type {Map<number, Query | Watch | Changes>} */
  #subscriptions = new Map()
  #lastId = 0
  #calls = new Calls()
  /** The commit at which the socket's queries stand. */
  #reached = 0
  /** @type {Set<Query | Watch>} Those with something to hand over. */
  #unpublished = new Set()

  /** @param {string | URL} url @param {Public.Options} [options] */
  constructor(url, options = {}) {
    this.#onStatus = options.onStatus
    this.#connection = new Connection(url, options, {
      onReady: (userChanged) => this.#resume(userChanged),
      onMessage: (message, rounded) => this.#receive(message, rounded),
      onBreak: (cause) => this.#interrupt(cause),
      onRefusal: (cause) => this.#close(cause),
    })
  }

  get status() {
    return this.#status
  }

  /** @param {string} name @param {object} args @param {(state: Public.LiveState<any>) => void} onState */
  watch(name, args, onState) {
    return this.#add(new Watch(name, args ?? {}, onState))
  }

  /** @param {string} name @param {object} [args] @param {Public.CallOptions<Public.Untyped>} [options] */
  async call(name, args = {}, options = {}) {
    if (this.#status === 'closed') throw closedError()
    const call = new Call(name, args, options)
    const tooLong = checkSize(call.request)
    if (tooLong) throw tooLong
    this.#calls.add(call)
    if (this.#status === 'open') this.#send(call)
    this.#show(this.#watchesUpdatedBy([call]))
    return call.promise
  }

  /** @param {string} sql @param {Public.QueryOptions<any>} options */
  query(sql, options) {
    return this.#add(new Query(sql, options))
  }

  /** @param {string | string[]} tables @param {Public.ChangeOptions} options */
  changes(tables, options) {
    return this.#add(new Changes([tables].flat(), options))
  }

  refresh() {
    return this.#connection.refresh()
  }

  close() {
    this.#close()
  }

  /** @param {unknown} [cause] Without one, subscriptions end in silence. */
  #close(cause) {
    const error = cause instanceof EddyError ? cause : closedError()
    const subscriptions = [...this.#subscriptions.keys()].map((id) => this.#remove(id))
    this.#connection.close()
    this.#calls.abandon(error)
    this.#setStatus('closed', cause)
    if (!cause) return
    for (const subscription of subscriptions) subscription?.end(error)
  }

  /** @param {Public.Status} status @param {unknown} [cause] */
  #setStatus(status, cause) {
    if (this.#status === 'closed') return
    this.#status = status
    notify(this.#onStatus, status, cause)
  }

  /** @param {Query | Watch | Changes} subscription @returns {Public.Subscription} */
  #add(subscription) {
    if (this.#status === 'closed') throw closedError()
    const id = ++this.#lastId
    const subscriptions = this.#subscriptions
    subscriptions.set(id, subscription)
    const tooLong = checkSize(subscription.request)
    if (tooLong) queueMicrotask(() => this.#end(id, tooLong))
    else if (this.#status === 'open') this.#subscribe(id)
    return {
      get closed() {
        return !subscriptions.has(id)
      },
      close: () => {
        if (!this.#remove(id)) return
        if (this.#status === 'open') this.#connection.send({ type: 'unsubscribe', subscription_id: id })
      },
    }
  }

  /** @param {number} id */
  #subscribe(id) {
    this.#connection.send({ type: 'subscribe', subscription_id: id, ...this.#subscriptions.get(id)?.request })
  }

  /** @param {number} id */
  #remove(id) {
    const subscription = this.#subscriptions.get(id)
    this.#subscriptions.delete(id)
    if (subscription instanceof Watch) clearTimeout(subscription.retryTimer)
    if (subscription && !(subscription instanceof Changes)) this.#unpublished.delete(subscription)
    return subscription
  }

  /** A watch outlasts a quota's refusal, as a broken socket may still hold the user's share. @param {number} id @param {EddyError} error */
  #end(id, error) {
    const subscription = this.#subscriptions.get(id)
    if (subscription instanceof Watch && error.code === QUOTA_EXCEEDED) {
      subscription.retryTimer = setTimeout(() => this.#subscribe(id), subscription.nextRetryMs())
    } else {
      this.#remove(id)
    }
    subscription?.end(error)
  }

  /** @param {Call} call */
  #send(call) {
    call.attempts++
    this.#connection.send({ type: 'call', id: call.id, ...call.request })
  }

  /**
   * Calls go before watches, whose first rows may include a call whose answer was lost, and must not be shown
   * under its optimistic updates. The other subscriptions go first, so that they see what the calls change.
   * @param {boolean} userChanged
   */
  #resume(userChanged) {
    const abandoned = userChanged ? this.#calls.abandon(new EddyError({ code: INVALID_AUTHORIZATION, message: 'the user has changed' })) : []
    for (const [id, subscription] of this.#subscriptions) {
      if (!(subscription instanceof Watch)) this.#subscribe(id)
    }
    for (const call of this.#calls.unanswered()) this.#send(call)
    for (const [id, subscription] of this.#subscriptions) {
      if (subscription instanceof Watch) this.#subscribe(id)
    }
    this.#setStatus('open')
    this.#show(this.#watchesUpdatedBy(abandoned))
  }

  /** @param {unknown} cause */
  #interrupt(cause) {
    this.#reached = 0
    this.#calls.interrupt()
    const queries = this.#queries()
    for (const query of queries) query.interrupt()
    this.#setStatus('connecting', cause)
    this.#show(queries)
    this.#publish()
  }

  /** @param {Messages.Message} message @param {any} rounded */
  #receive(message, rounded) {
    switch (message.type) {
      case 'subscribed':
        return this.#subscriptions.get(message.subscription_id)?.start(message)
      case 'changes':
        return this.#deliver(message, rounded)
      case 'diffs':
        this.#apply(message, rounded)
        break
      case 'result':
        this.#calls.succeed(message.id, { seq: message.seq, result: message.result })
        break
      case 'error': {
        const error = new EddyError(message.error)
        if (message.subscription_id !== undefined) this.#end(message.subscription_id, error)
        if (message.id !== undefined) this.#show(this.#watchesUpdatedBy(this.#calls.fail(message.id, error)))
      }
    }
    this.#publish()
  }

  /** @param {Messages.Changes} message @param {Messages.Changes} rounded */
  #deliver(message, rounded) {
    for (const [i, change] of message.changes.entries()) {
      const subscription = this.#subscriptions.get(message.subscription_id) // a callback may close it
      if (!(subscription instanceof Changes)) break
      subscription.deliver(subscription.request.numbers === 'json' ? rounded.changes[i] : change)
    }
  }

  /** @param {Messages.Diffs} message @param {Messages.Diffs} rounded */
  #apply(message, rounded) {
    this.#reached = message.seq
    for (const [i, diff] of message.diffs.entries()) {
      const query = this.#subscriptions.get(diff.subscription_id)
      if (!query || query instanceof Changes) continue
      query.apply(query.request.numbers === 'json' ? rounded.diffs[i] : diff)
      this.#unpublished.add(query)
    }
  }

  /**
   * Moves all queries to the commit that has been reached, and in the same step drops the optimistic updates that it
   * includes. After a reconnection it waits for every query, so that old results are never mixed with new.
   */
  #publish() {
    const queries = this.#queries()
    if (queries.some((query) => query.stale)) return
    const due = new Set(this.#unpublished)
    for (const query of due) {
      if (query instanceof Watch) query.confirm()
    }
    const settled = this.#calls.settle(queries.length > 0 ? this.#reached : Infinity)
    for (const query of this.#unpublished) {
      this.#unpublished.delete(query)
      if (query instanceof Query) query.publish()
    }
    this.#show([...due, ...this.#watchesUpdatedBy(settled)])
  }

  #queries() {
    return [...this.#subscriptions.values()].flatMap((subscription) => (subscription instanceof Changes ? [] : subscription))
  }

  /** @param {Call[]} calls */
  #watchesUpdatedBy(calls) {
    const names = new Set(calls.flatMap((call) => [...call.updates.keys()]))
    return this.#queries().filter((query) => query instanceof Watch && names.has(query.request.function))
  }

  /** Has the watches among these show their rows under the pending calls. @param {(Query | Watch)[]} queries */
  #show(queries) {
    if (queries.length === 0) return
    const wanted = new Set(queries)
    for (const watch of this.#subscriptions.values()) { // which skips one that a listener closes
      if (watch instanceof Watch && wanted.has(watch)) watch.show(this.#calls.updatesOf(watch.request.function))
    }
  }
}
