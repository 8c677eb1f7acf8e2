import assert from 'node:assert/strict'
import { test } from 'node:test'
import { diffs, failure, insert, result, script, snapshot } from './script.js'

/** Watches "list" under the id 1. Its rows are "a" at commit 10. */
async function start(t) {
  const { eddy, peer } = await script(t)
  await peer.accept()
  const watch = (name, args = {}) => {
    const states = []
    eddy.watch(name, args, (state) => states.push(state))
    const shown = () => states.map(({ rows, status }) => rows.map((row) => row.name).join('') + (status === 'live' ? '' : ` ${status}`))
    return { states, shown }
  }
  const list = watch('list')
  await peer.next()
  await peer.send(diffs(10, snapshot(1, 'a')))
  const outcomes = {}
  const add = (name, optimistic = { list: (rows) => [...rows, { name }] }) => {
    eddy.call('add', { name }, { optimistic }).then(({ seq }) => (outcomes[name] = seq), ({ code }) => (outcomes[name] = code))
  }
  return { eddy, peer, watch, add, outcomes, ...list }
}

test('an update shows at once, outlasts its answer and earlier commits, and gives way at its own', async (t) => {
  const { peer, add, shown, outcomes } = await start(t)
  add('x')
  assert.deepEqual(shown(), ['a', 'ax'])
  await peer.send(diffs(11, insert(1, 'b', 1)), result(1, 13), diffs(12, insert(1, 'c', 2)))
  assert.deepEqual(outcomes, {})
  await peer.send(diffs(13, insert(1, 'X', 0)))
  assert.deepEqual(shown(), ['a', 'ax', 'abx', 'abcx', 'Xabc'])
  assert.deepEqual(outcomes, { x: 13 })
})

test('a right guess changes nothing, and its row stays the same object', async (t) => {
  const { peer, add, shown, states } = await start(t)
  add('x')
  await peer.send(diffs(11, insert(1, 'b', 0)), result(1, 12), diffs(12, insert(1, 'x', 2)), diffs(13, insert(1, 'c', 0)))
  assert.deepEqual(shown(), ['a', 'ax', 'bax', 'cbax'])
  assert.equal(new Set(states.flatMap(({ rows }) => rows)).size, 4)
})

test('an update goes when its commit has changed no row', async (t) => {
  const { peer, add, shown } = await start(t)
  add('x')
  await peer.send(result(1, 11), diffs(11))
  assert.deepEqual(shown(), ['a', 'ax', 'a'])
})

test('of several updates, one rolls back and two give way in a merged diff', async (t) => {
  const { peer, add, shown, outcomes } = await start(t)
  for (const name of 'wxyz') add(name)
  await peer.send(result(1, 11), failure({ id: 2 }, '23505'), result(3, 12), diffs(15, insert(1, 'W', 1), insert(1, 'Y', 2)))
  assert.deepEqual(shown(), ['a', 'aw', 'awx', 'awxy', 'awxyz', 'awyz', 'aWYz'])
  assert.deepEqual(outcomes, { w: 11, x: '23505', y: 12 })
})

test('an update reaches each watch of its function with its arguments, also a later one', async (t) => {
  const { peer, watch, add, shown } = await start(t)
  const other = watch('other')
  add('x', { list: (rows, { team }) => (team === 7 ? [...rows, { name: 'x' }] : rows) })
  const late = watch('list', { team: 7 })
  await peer.send(diffs(10, snapshot(2, 'o'), snapshot(3, 'l')), result(1, 11), diffs(11, insert(3, 'X', 1)))
  assert.deepEqual([shown(), other.shown(), late.shown()], [['a'], ['o'], ['lx', 'lX']])
})

test('a lost answer is asked for with the same key before any rows, which keep their objects', async (t) => {
  const { peer, add, shown, states, outcomes } = await start(t)
  add('x')
  const first = await peer.next()
  await peer.accept()
  assert.deepEqual(await peer.next(), first)
  assert.equal((await peer.next()).type, 'subscribe')
  await peer.send(result(1, 11), diffs(14))
  assert.deepEqual(outcomes, {})
  await peer.send(diffs(14, snapshot(1, 'aX')))
  assert.deepEqual(shown(), ['a', 'ax', 'ax reconnecting', 'aX'])
  assert.equal(states[3].rows[0], states[0].rows[0])
  assert.deepEqual(outcomes, { x: 11 })
})

test('an answered call is not repeated, and stays on show until every query is back', async (t) => {
  const { peer, watch, add, shown } = await start(t)
  const other = watch('other')
  add('x')
  await peer.send(diffs(10, snapshot(2, 'o')), result(1, 11))
  await peer.accept()
  assert.equal((await peer.next()).type, 'subscribe')
  await peer.send(diffs(11, snapshot(1, 'aX')))
  add('y')
  await peer.send(diffs(11, snapshot(2, 'o')))
  assert.deepEqual(shown(), ['a', 'ax', 'ax reconnecting', 'axy reconnecting', 'aXy'])
  assert.deepEqual(other.shown(), ['o', 'o reconnecting', 'o'])
})

test('a call is said to have failed only if it has', async (t) => {
  const { eddy, peer, add, outcomes } = await start(t)
  add('w')
  add('x')
  await peer.accept()
  add('y')
  add('z')
  await peer.send(failure({ id: 1 }, '53400'), failure({ id: 2 }, '23505'), failure({ id: 3 }, '53400'))
  eddy.close()
  await assert.rejects(eddy.call('add'), { code: '08003' })
  await new Promise(setImmediate)
  assert.deepEqual(outcomes, { w: '40003', x: '23505', y: '53400', z: '40003' })
})

test('a faulty update is reported, and harms neither the rows nor the call', async (t) => {
  const logged = t.mock.method(console, 'error', () => {})
  const { eddy, peer, add, shown, outcomes } = await start(t)
  add('x', { list: (rows) => rows.push({ name: 'x' }) })
  await peer.send(result(1, 11), diffs(11, insert(1, 'X', 1)))
  assert.deepEqual([shown(), outcomes], [['a', 'aX'], { x: 11 }])
  assert.match(logged.mock.calls[0].arguments[0].message, /must return an array of rows/)
  await assert.rejects(eddy.call('add', {}, { optimistic: (rows) => rows }), TypeError)
})

test('a request that is too long fails alone', async (t) => {
  const { eddy, peer, watch, add, shown } = await start(t)
  const text = 'é'.repeat(2 ** 19)
  const long = watch('list', { text })
  await assert.rejects(eddy.call('add', { text }), { code: '54000' })
  add('x')
  assert.deepEqual((await peer.next()).args, { name: 'x' })
  assert.deepEqual([shown(), long.states[0].error.code], [['a', 'ax'], '54000'])
})

test('a failing watch has no rows, and recovers, also from a quota', async (t) => {
  const { peer, shown } = await start(t)
  await peer.send(diffs(11, { subscription_id: 1, kind: 'error', error: { code: '22012' } }), diffs(12, insert(1, 'b', 1)))
  await peer.send(failure({ subscription_id: 1 }, '53400'))
  assert.equal((await peer.next()).type, 'subscribe')
  await peer.send(diffs(13, snapshot(1, 'c')))
  assert.deepEqual(shown(), ['a', ' error', 'ab', ' error', 'c'])
})
