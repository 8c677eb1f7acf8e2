// A call is pending from when it is made until the rows on show include its commit. For just that long, its optimistic
// updates apply. The server answers a call before it sends any diff that includes it, so the moment is known exactly.

import { EddyError } from './errors.js'
import { copy } from './json.js'

/** @import { Update } from './watch.js' */
/** @typedef {{seq: number, result: any}} Answer */

/** The errors with which a node turns a call away without looking at its key, or gives up waiting for an earlier attempt. */
const INCONCLUSIVE = /^(08|53|57|58|25006|40001|40P01|42501|55P03)/

export class Call {
  id = 0
  /** How many sockets it has been sent on. */
  attempts = 0
  /** @type {Answer | undefined} */
  answer
  /** The commit that queries must reach to include it. */
  visibleAt = Infinity
  /** @type {(answer: Answer) => void} */
  resolve = () => {}
  /** @type {(error: EddyError) => void} */
  reject = () => {}

  /** @param {string} name @param {object} args @param {{key?: string, optimistic?: Record<string, Update | undefined>}} options */
  constructor(name, args, { key = crypto.getRandomValues(new Uint32Array(4)).join('-'), optimistic = {} }) {
    this.request = { function: name, args: copy(args), key, numbers: 'strings' }
    this.updates = new Map(Object.entries(optimistic))
    const wellFormed = typeof optimistic === 'object' && [...this.updates.values()].every((update) => !update || update instanceof Function)
    if (!wellFormed) throw new TypeError('optimistic must be an object with a function for each query that changes')
    /** @type {Promise<Answer>} */
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve
      this.reject = reject
    })
  }
}

/** A connection's pending calls, in the order in which they were made. The server carries them out in that order. */
export class Calls {
  /** @type {Map<number, Call>} */
  #pending = new Map()
  #lastId = 0

  /** @param {Call} call */
  add(call) {
    call.id = ++this.#lastId
    this.#pending.set(call.id, call)
  }

  unanswered() {
    return [...this.#pending.values()].filter((call) => !call.answer)
  }

  /** @param {string} name That of a watched function. */
  updatesOf(name) {
    return [...this.#pending.values()].flatMap((call) => call.updates.get(name) ?? [])
  }

  /** @param {number} id @param {Answer} answer */
  succeed(id, answer) {
    const call = this.#pending.get(id)
    if (!call) return
    call.answer = answer
    call.visibleAt = answer.seq
  }

  /** Rejects a call, and returns those that have thereby ended. @param {number} id @param {EddyError} error */
  fail(id, error) {
    const call = this.#pending.get(id)
    if (!call) return []
    this.#pending.delete(id)
    const inDoubt = call.attempts > 1 && INCONCLUSIVE.test(error.code)
    call.reject(inDoubt ? outcomeUnknown(error) : error)
    return [call]
  }

  /** The next socket's first rows include every call that has been answered. */
  interrupt() {
    for (const call of this.#pending.values()) {
      if (call.answer) call.visibleAt = 0
    }
  }

  /** Resolves and returns the calls that rows as of a commit include. @param {number} seq */
  settle(seq) {
    const settled = []
    for (const [id, call] of this.#pending) {
      if (!call.answer) break // nor has any later one
      if (call.visibleAt > seq) continue
      this.#pending.delete(id)
      call.resolve(call.answer)
      settled.push(call)
    }
    return settled
  }

  /** Ends all calls, and returns them. @param {EddyError} cause */
  abandon(cause) {
    const calls = [...this.#pending.values()]
    this.#pending.clear()
    for (const call of calls) {
      if (call.answer) call.resolve(call.answer)
      else call.reject(call.attempts > 0 ? outcomeUnknown(cause) : cause)
    }
    return calls
  }
}

/** @param {EddyError} cause */
function outcomeUnknown(cause) {
  return new EddyError({ code: '40003', message: `the call may or may not have taken effect: ${cause.message}` }, { cause })
}
