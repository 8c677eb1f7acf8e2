// What the JavaScript programs share. See ../doc.go for what each one does.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'

export const target = process.argv[2]
export const schema = readFileSync('../schema.sql', 'utf8')

// Follows a subscription to the titles of the books that cost under 10. The tag `query`
// sends its values as parameters, and gives an array of objects.
export async function live(query, subscription, addBook) {
  async function fetch(after) {
    const rows = await query`FETCH SUBSCRIPTION ${subscription} AFTER ${after} WAIT ${'30 seconds'}`
    assert.equal(rows.length, 1)
    const [{ seq, kind, added_rows, removed_rows }] = rows
    return { seq, change: [kind, added_rows, removed_rows] }
  }
  async function writeOnceWaiting() {
    while ((await query`SELECT pid FROM pg_stat_activity WHERE wait_event = ${'SubscriptionFetch'}`).length === 0) {
      await setTimeout(5)
    }
    await addBook('Sanditon', 5)
  }

  const snapshot = await fetch(0)
  assert.deepEqual(snapshot.change, ['snapshot', [['Emma']], []])

  const [diff] = await Promise.all([fetch(snapshot.seq), writeOnceWaiting()])
  assert.deepEqual(diff.change, ['diff', [['Sanditon']], []])
  assert.deepEqual(await fetch(snapshot.seq), diff)

  await query`SCHEDULE ${'sell'} ONCE AFTER ${0} SECONDS AS ${"DELETE FROM books WHERE title = 'Emma'"}`
  assert.deepEqual((await fetch(diff.seq)).change, ['diff', [], [['Emma']]])
  assert.deepEqual([...await query`SELECT name, run_count::int, last_error FROM eddy.tasks`], [{ name: 'sell', run_count: 1, last_error: null }])

  await query`UNSUBSCRIBE ${subscription}`
  assert.equal((await query`SELECT id FROM eddy.subscriptions`).length, 0)
}
