// The fields with which an administrator runs a query as one of the application's users.

import { byId } from './dom.js'

/** @typedef {NonNullable<import('../eddy.js').Options['as']>} User */

/** @type {HTMLInputElement} */
const role = byId('as-role')
/** @type {HTMLInputElement} */
const claims = byId('as-claims')

/** Returns the user that the fields name, if they are on show. It throws if they are not filled in properly. @returns {User | undefined} */
export function chosenUser() {
  if (byId('run-as').hidden) return undefined
  const user = { role: role.value.trim() || undefined, claims: claims.value.trim() ? parseClaims(claims.value) : undefined }
  if (!user.role && !user.claims) throw new Error('give the role or the claims of the user to run as')
  return user
}

/** @param {string} json */
function parseClaims(json) {
  let parsed
  try {
    parsed = JSON.parse(json, refuseRounding)
  } catch (error) {
    throw new Error(`the claims cannot be read: ${/** @type {Error} */ (error).message}`, { cause: error })
  }
  if (!parsed || typeof parsed !== 'object' || Array.isArray(parsed)) throw new Error('the claims must be a JSON object, such as {"sub": "42"}')
  return parsed
}

/** A rounded id would be another user's. @param {string} name @param {unknown} value */
function refuseRounding(name, value) {
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new Error(`write the long number in "${name}" as a string`)
  return value
}

/** @param {User} user */
export const describeUser = ({ role, claims }) => [role, claims && JSON.stringify(claims)].filter(Boolean).join(' ')

export function forgetUser() {
  role.value = claims.value = ''
  showFields(false)
}

/** @param {boolean} shown */
function showFields(shown) {
  byId('run-as').hidden = !shown
  byId('as-user').ariaExpanded = `${shown}`
}

byId('as-user').onclick = () => {
  showFields(Boolean(byId('run-as').hidden))
  role.focus()
}
