// The client without a browser.

import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { eventually, Server } from './rig.js'

const server = await new Server().start()
const source = await (await fetch(`${server.url}eddy.js`)).text()
const { Eddy } = await import(`data:text/javascript,${encodeURIComponent(source)}`)
const eddy = new Eddy(server.url)
after(() => {
  eddy.close()
  return server.remove()
})

const firstRows = (sql, options) => new Promise((resolve, reject) => eddy.query(sql, { ...options, onResult: ({ rows }) => resolve(rows), onError: reject }))

test('errors without a handler are reported, and the connection goes on', async (t) => {
  const logged = t.mock.method(console, 'error', () => {})
  eddy.query('SELECT nope', { onResult() {} })
  eddy.changes('missing', { onChange() {} })
  eddy.query('SELECT 1', { onResult: () => assert.fail('a fault of the program') })
  await eventually(() => logged.mock.calls.map((call) => call.arguments[0].code), ['42703', '42P01', 'ERR_ASSERTION'])
  assert.deepEqual(await firstRows('SELECT 2 AS n'), [{ n: 2 }])
})

test('numbers within JSON keep every digit, and ordinary ones stay numbers', async () => {
  const ordinary = ['0', '-0.0', '10.50', '9007199254740991', '0.1', '0.30000000000000004', '1E+2', '1.5e-300', '1.000000000000000000000']
  const long = ['9007199254740993', '-9007199254740992', '0.10000000000000000001', '123456789012345678901234567890', '1e400', '1e-400']
  const texts = ['a "9007199254740993" \\', '9007199254740993']
  const doc = `[${[...ordinary, ...long, ...texts.map((text) => JSON.stringify(text))]}]`
  assert.deepEqual(await firstRows('SELECT $1::json AS doc', { params: [doc] }), [{ doc: [...ordinary.map(Number), ...long, ...texts] }])

  const sql = `SELECT '{"n": [9007199254740993, 2]}'::jsonb, 1e23::float8, 2::float8 ^ 60, 3::bigint`
  assert.deepEqual(await firstRows(sql, { format: 'arrays' }), [[{ n: ['9007199254740993', 2] }, 1e23, 2 ** 60, '3']])
  assert.deepEqual(await firstRows(sql, { format: 'arrays', numbers: 'json' }), [[{ n: [2 ** 53, 2] }, 1e23, 2 ** 60, 3]])

  await server.sql('CREATE TABLE docs (doc jsonb)')
  const onStart = () => server.sql("INSERT INTO docs VALUES ('[9007199254740993]')")
  const change = await new Promise((onChange) => eddy.changes('docs', { onStart, onChange }))
  assert.deepEqual(change.new_row, { doc: ['9007199254740993'] })
})

test('rows are in the order of the query after each of many random commits', async () => {
  await server.sql(`CREATE TYPE size AS ENUM ('small', 'medium', 'large');
    CREATE TABLE scores (id int PRIMARY KEY, score int, size size, span interval)`)
  const queries = [
    'SELECT id FROM scores ORDER BY score DESC NULLS LAST, id LIMIT 3',
    'SELECT size::text FROM scores ORDER BY span, id',
    'SELECT id, score FROM scores ORDER BY size DESC, id',
    'SELECT size::text FROM scores GROUP BY size ORDER BY sum(score), scores.size',
  ]
  const results = queries.map(() => ({ rows: undefined, held: new Set(), faults: 0 }))
  for (const [i, result] of results.entries()) {
    const onResult = ({ rows, added, removed }) => {
      for (const row of removed) result.faults += Number(!result.held.delete(row))
      for (const row of added) result.held.add(row)
      result.faults += Number(rows.length !== result.held.size || !rows.every((row) => result.held.has(row)))
      result.rows = rows
    }
    eddy.query(queries[i], { onResult })
  }
  let seed = 7
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n
  for (let commit = 0; commit < 100; commit++) {
    const statements = Array.from({ length: 1 + random(3) }, () => `DELETE FROM scores WHERE id = ${random(12)};
      INSERT INTO scores VALUES (${random(12)}, nullif(${random(6)}, 0), '${['small', 'medium', 'large'][random(3)]}', '${random(50)} hours')
      ON CONFLICT (id) DO UPDATE SET score = excluded.score, span = excluded.span`)
    await server.sql(statements.join(';'))
    for (const [i, sql] of queries.entries()) await eventually(() => results[i].rows, (await server.sql(sql)).rows)
  }
  assert.deepEqual(results.map(({ faults }) => faults), [0, 0, 0, 0])
})

test('a row that only moves stays the same object, and is neither added nor removed', async () => {
  await server.sql("CREATE TABLE ranks (name text, rank int); INSERT INTO ranks VALUES ('a', 1), ('b', 2)")
  const results = []
  eddy.query('SELECT name FROM ranks ORDER BY rank', { onResult: (result) => results.push(result) })
  await eventually(() => results.length, 1)
  await server.sql("UPDATE ranks SET rank = 3 WHERE name = 'a'")
  await eventually(() => results.length, 2)
  const [before, { rows, added, removed }] = results
  assert.deepEqual([rows.map((row) => before.rows.indexOf(row)), added, removed], [[1, 0], [], []])
})
