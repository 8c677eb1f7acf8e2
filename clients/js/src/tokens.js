// What the client needs to know of a JSON Web Token. Only the server checks one.

const SOONEST_REFRESH_MS = 500
const LATEST_REFRESH_MS = 24 * 3600_000
/** For a token that the server accepts although it has expired by this machine's clock. */
const WRONG_CLOCK_REFRESH_MS = 60_000

/** Returns when to ask for the next token: halfway to the expiry, so that a failure leaves time to ask again. @param {number} expiry */
export function refreshDelay(expiry) {
  const left = expiry - Date.now()
  if (left <= 0) return WRONG_CLOCK_REFRESH_MS
  return Math.min(Math.max(left / 2, SOONEST_REFRESH_MS), LATEST_REFRESH_MS)
}

/**
 * Returns a text that differs from one user's credentials to another's. A login token does not say whose it is.
 * @param {import('../eddy.js').Credentials} credentials Those of a login that the server has accepted.
 * @param {boolean} isJwt
 */
export function identityOf({ user, token }, isJwt) {
  if (!isJwt || !token) return user ?? ''
  const payload = token.split('.')[1]
  const { iss, sub } = JSON.parse(atob(payload.replaceAll('-', '+').replaceAll('_', '/')))
  return JSON.stringify([iss, sub])
}
