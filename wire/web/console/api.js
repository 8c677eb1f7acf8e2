// The console's requests to the server, and the token and database with which it makes them.

import { Eddy, EddyError } from '../eddy.js'

/** How long a request with a token may take before the server counts as gone. */
const PATIENCE_MS = 30_000

export const database = () => sessionStorage.getItem('database') ?? 'postgres'
export const token = () => sessionStorage.getItem('token') ?? undefined

/** Opens a socket with the console's login. @param {import('../eddy.js').Options} options */
export const connect = (options) => new Eddy(new URL('.', location.href), { database: database(), credentials: { token: token() }, ...options })

/** @param {unknown} error */
export const isLoginError = (error) => error instanceof EddyError && error.code.startsWith('28')

/** @param {string} path @param {RequestInit} init */
async function request(path, init) {
  let body
  try {
    const response = await fetch(path, init)
    body = response.status === 204 ? {} : await response.json()
  } catch (cause) {
    throw new Error('the server cannot be reached', { cause })
  }
  if (body.error) throw new EddyError(body.error)
  return body
}

/** @param {string} user @param {string} password */
export async function logIn(user, password) {
  const granted = await request('v1/login', { method: 'POST', body: JSON.stringify({ user, password }) })
  sessionStorage.setItem('token', granted.token)
}

/** Forgets the token at once, and then has the server end it. */
export async function endToken() {
  const ending = token()
  sessionStorage.removeItem('token')
  if (!ending) return
  try {
    await request('v1/logout', { method: 'POST', body: JSON.stringify({ token: ending }), keepalive: true, signal: AbortSignal.timeout(PATIENCE_MS) })
  } catch (error) {
    if (!isLoginError(error)) throw error
  }
}

/**
 * Reads one page of a listing or, given a key, the whole text of one of its rows.
 * @param {string} name
 * @param {{offset?: string, key?: string}} part
 * @returns {Promise<{rows: any[], total: number}>}
 */
export function list(name, part = {}) {
  const query = new URLSearchParams({ database: database(), ...part })
  const headers = new Headers(token() ? { Authorization: `Bearer ${token()}` } : {})
  return request(`console/listings/${name}?${query}`, { headers, signal: AbortSignal.timeout(PATIENCE_MS) })
}

/** Reads every page of a listing. @param {string} name */
export async function listAll(name) {
  const all = []
  for (;;) {
    const { rows, total } = await list(name, { offset: `${all.length}` })
    all.push(...rows)
    if (all.length >= total) return all
  }
}
