// FOR DEVELOPMENT ONLY. This stands in for an identity provider, and asks for no password: whoever reaches it can be any
// sample user. A real application gets its tokens from its own provider, and starts Eddy with --jwt-keys.

import { randomBytes } from 'node:crypto'
import { SignJWT } from 'jose'

const USERS = ['ann', 'bob', 'cy']

/** Made anew at each start, so that no token is good anywhere else. */
export const secret = randomBytes(32).toString('hex')

/** Returns a token for a sample user, and nothing for any other name. @param {string} user */
export async function issueToken(user) {
  if (!USERS.includes(user)) return undefined
  return new SignJWT({ role: 'member' })
    .setProtectedHeader({ alg: 'HS256' })
    .setSubject(user)
    .setExpirationTime('5 minutes')
    .sign(Buffer.from(secret))
}
