/** @import * as Public from '../eddy.js' */

export const INVALID_AUTHORIZATION = '28000'
export const QUOTA_EXCEEDED = '53400'

/** @implements {Public.EddyError} */
export class EddyError extends Error {
  /** @param {Public.Failure} failure @param {ErrorOptions} [options] */
  constructor(failure, options) {
    super(failure.message, options)
    this.name = 'EddyError'
    this.code = failure.code
    this.detail = failure.detail
    this.hint = failure.hint
    this.position = failure.position
  }
}

/** Logs an error that nothing handles. Node has no reportError. @param {unknown} error */
export function report(error) {
  if (globalThis.reportError) globalThis.reportError(error)
  else console.error(error)
}

/**
 * Keeps a callback's exception from cutting short a message, whose other rows would be lost.
 * @template {unknown[]} Arguments
 * @param {((...values: Arguments) => void) | undefined} callback
 * @param {Arguments} values
 */
export function notify(callback, ...values) {
  try {
    callback?.(...values)
  } catch (error) {
    report(error)
  }
}
