import assert from 'node:assert/strict'
import { test } from 'node:test'
import { UnsecuredJWT } from 'jose'
import { script } from './script.js'

const tokenOf = (sub, serial) => new UnsecuredJWT({ sub, serial }).encode()
const expiresIn = (ms) => ({ expires_at: new Date(Date.now() + ms).toISOString() })

test('a token is replaced on the open socket, after a provider that fails and one that repeats itself', async (t) => {
  const logged = t.mock.method(console, 'error', () => {})
  const answers = [tokenOf('ann', 1), undefined, tokenOf('ann', 1), tokenOf('ann', 2)]
  const { peer } = await script(t, { credentials: () => ({ token: answers.shift() ?? assert.fail('the provider is down') }) })
  t.mock.method(Date, 'now', () => 0) // so that a slow machine does not see the token expire
  assert.equal((await peer.accept(expiresIn(1000))).token, tokenOf('ann', 1))
  assert.deepEqual(await peer.next(), { type: 'refresh', token: tokenOf('ann', 2) })
  assert.equal(logged.mock.callCount(), 1)
})

test('a token that comes late does not replace a newer one', async (t) => {
  const late = {}
  late.promise = new Promise((resolve) => (late.resolve = resolve))
  const answers = [{ token: tokenOf('ann', 1) }, late.promise, { token: tokenOf('ann', 3) }]
  const { eddy, peer } = await script(t, { credentials: () => answers.shift() })
  await peer.accept(expiresIn(3600_000))
  const slow = eddy.refresh()
  await eddy.refresh()
  late.resolve({ token: tokenOf('ann', 2) })
  await slow
  eddy.watch('list', {}, () => {})
  assert.equal((await peer.next()).token, tokenOf('ann', 3))
  assert.equal((await peer.next()).type, 'subscribe')
})

test("one user's call is not repeated as another", async (t) => {
  const tokens = [tokenOf('änn', 1), tokenOf('änn', 2), tokenOf('bob', 3)]
  const { eddy, peer } = await script(t, { credentials: () => ({ token: tokens.shift() }) })
  await peer.accept(expiresIn(3600_000))
  const refused = assert.rejects(eddy.call('pay'), { code: '40003', message: /the user has changed/ })
  await peer.accept(expiresIn(3600_000))
  assert.equal((await peer.next()).function, 'pay')
  await peer.accept(expiresIn(3600_000))
  await refused
  eddy.watch('list', {}, () => {})
  assert.equal((await peer.next()).type, 'subscribe')
})
