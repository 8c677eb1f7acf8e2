import assert from 'node:assert/strict'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { after, test } from 'node:test'
import { eventually, launch, Server, setUp } from './rig.js'

const browser = await launch()
const app = createServer((_, response) => response.end()).listen(0, '127.0.0.1')
await once(app, 'listening')
const origin = `http://127.0.0.1:${app.address().port}`
after(() => Promise.all([browser.close(), app.close()]))

/** Opens a page of another origin, which has the module as `Eddy`, the server as `url`, and a list `seen`. */
async function openApp(t, password) {
  const rig = await setUp(t, browser, new Server(password, '--http-origins', origin))
  await rig.server.sql('CREATE TABLE t (id bigint PRIMARY KEY, tag text)')
  await rig.page.goto(origin)
  await rig.page.evaluate(async (url) => Object.assign(globalThis, await import(`${url}eddy.js`), { url, seen: [] }), rig.server.url)
  return { ...rig, sees: (...want) => eventually(() => rig.page.evaluate(() => seen), want) }
}
/* global Eddy, url, seen, eddy, subscription */

test('a query keeps its rows, as a bag and digit for digit', async (t) => {
  const { server, page, sees } = await openApp(t)
  await page.evaluate(() => {
    globalThis.subscription = new Eddy(url).query('SELECT tag, $1::bigint AS n FROM t WHERE id < $1', {
      params: [9007199254740993n],
      onResult: ({ rows, added, removed }) => seen.push([rows.map((row) => row.tag + row.n).join(), added.length, removed.length]),
    })
  })
  const a = 'a9007199254740993'
  await sees(['', 0, 0])
  await server.sql("INSERT INTO t VALUES (1, 'a'), (2, 'a')")
  await sees(['', 0, 0], [`${a},${a}`, 2, 0])
  await server.sql('DELETE FROM t WHERE id = 1')
  await sees(['', 0, 0], [`${a},${a}`, 2, 0], [a, 0, 1])
  await page.evaluate(() => subscription.close())
  await eventually(async () => (await server.sql('SHOW SUBSCRIPTIONS')).rows, [])
})

test('rows are in order, and JSON keeps every digit', async (t) => {
  const { server, page, sees } = await openApp(t)
  await page.evaluate(() => {
    new Eddy(url).query('SELECT to_jsonb(id) AS doc FROM t ORDER BY id DESC LIMIT 2', { onResult: ({ rows }) => seen.push(rows.map((row) => row.doc)) })
  })
  await sees([])
  await server.sql('INSERT INTO t VALUES (1), (2)')
  await sees([], [2, 1])
  await server.sql('INSERT INTO t VALUES (9007199254740993)')
  await sees([], [2, 1], ['9007199254740993', 2])
})

test('an EventSource keeps trying, and keeps its place, while the server has no room', async (t) => {
  const { server, page, sees } = await openApp(t)
  await server.sql('CREATE USER ann; GRANT SELECT ON t TO ann')
  await page.evaluate(async () => {
    const { token } = await (await fetch(`${url}v1/login`, { method: 'POST', body: '{"user": "ann"}' })).json()
    const source = new EventSource(`${url}v1/subscribe?table=t&token=${token}`)
    source.onopen = () => seen.length || seen.push('open')
    source.onmessage = (event) => seen.push(JSON.parse(event.data).key.id)
    source.onerror = (event) => event.data?.includes('53300') && !seen.includes('full') && seen.push('full')
  })
  await sees('open')
  await server.sql('ALTER ROLE ann CONNECTION LIMIT 0')
  await server.sql('SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE pid <> pg_backend_pid()')
  await server.sql('INSERT INTO t VALUES (1)')
  await sees('open', 'full')
  await server.sql('ALTER ROLE ann CONNECTION LIMIT -1')
  await sees('open', 'full', 1)
})

test('parameters keep the values that they had at the call', async (t) => {
  const { page, sees } = await openApp(t)
  await page.evaluate(() => {
    const params = [NaN, -Infinity, 1]
    new Eddy(url).query('SELECT $1::float8, $2::float8, $3::int', { params, format: 'arrays', onResult: ({ rows }) => seen.push(...rows) })
    params[2] = 2
  })
  await sees(['NaN', '-Infinity', 1])
})

test('after a crash it gets a new token, misses no change, and never mixes old results with new', async (t) => {
  const { server, page, sees } = await openApp(t, 'secret')
  await server.sql('ENABLE CDC ON t')
  await page.evaluate(() => {
    globalThis.gate = Promise.resolve()
    const login = () => fetch(`${url}v1/login`, { method: 'POST', body: '{"password": "secret"}' }).then((response) => response.json())
    const eddy = new Eddy(url, { credentials: () => globalThis.gate.then(login) })
    const counts = (globalThis.counts = {})
    for (const name of ['a', 'b']) {
      const onResult = ({ rows }) => {
        counts[name] = rows[0].count
        queueMicrotask(() => Object.keys(counts).length === 2 && counts.a !== counts.b && seen.push('mixed'))
      }
      eddy.query('SELECT count(*) FROM t', { onResult })
    }
    eddy.changes('t', { onStart: () => seen.push('start'), onChange: (change) => seen.push(change.key.id) })
  })
  await sees('start')
  await server.sql('INSERT INTO t VALUES (1)')
  await sees('start', '1')
  await page.evaluate(() => void (globalThis.gate = new Promise((resolve) => (globalThis.openGate = resolve))))
  await server.kill()
  await server.start()
  await server.sql('INSERT INTO t VALUES (2), (3)')
  await page.evaluate(() => globalThis.openGate())
  await eventually(() => page.evaluate(() => globalThis.counts), { a: '3', b: '3' })
  await sees('start', '1', '2', '3')
})

test('errors reach their subscription, and the others go on', async (t) => {
  const { server, page, faults, sees } = await openApp(t)
  await page.evaluate(() => {
    globalThis.eddy = new Eddy(url)
    const watch = (sql) => {
      const subscription = eddy.query(sql, {
        onResult: ({ rows }) => seen.push(rows[0].n), onError: (error) => seen.push(`${error.code} ${subscription.closed}`),
      })
    }
    watch('SELECT nope')
    eddy.query('SELECT count(*) FROM t', { onResult: ({ reset }) => reset || JSON.parse('a fault of the page') })
    watch('SELECT 6 / count(*) AS n FROM t')
  })
  await sees('42703 true', '22012 false')
  await server.sql('INSERT INTO t VALUES (1), (2)')
  await sees('42703 true', '22012 false', '3')
  await eventually(() => faults.length, 1)
  assert.match(faults.pop(), /JSON/)
})

test('a wrong password is not tried again', async (t) => {
  const { page, sees } = await openApp(t, 'secret')
  await page.evaluate(() => {
    new Eddy(url, { credentials: { password: 'wrong' }, onStatus: (status, cause) => seen.push(`${status} ${cause.code}`) })
      .changes('t', { onChange() {}, onError: (error) => seen.push(error.code) })
  })
  await sees('closed 28P01', '28P01')
})

test('a silent connection is replaced', async (t) => {
  const { page, sees } = await openApp(t)
  await page.clock.install()
  await page.evaluate(() => void new Eddy(url, { onStatus: (status) => seen.push(status) }))
  await sees('open')
  await page.clock.fastForward(41_000)
  await sees('open', 'connecting', 'open')
})

test('an EventSource resumes by itself, and only for a listed origin', async (t) => {
  const { server, page, sees } = await openApp(t)
  const listen = (url) => {
    const source = new EventSource(`${url}v1/subscribe?table=t`)
    source.onopen = () => seen.push('open')
    source.onmessage = (event) => seen.push(JSON.parse(event.data).key.id)
    source.onerror = () => source.readyState === EventSource.CLOSED && seen.push('refused')
  }
  await page.evaluate(listen, server.url)
  await sees('open')
  await server.sql('SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE pid <> pg_backend_pid()')
  await server.sql('INSERT INTO t VALUES (1)')
  await sees('open', 'open', 1)

  const stranger = createServer((_, response) => response.end()).listen(0, '127.0.0.1')
  t.after(() => stranger.close())
  await once(stranger, 'listening')
  await page.goto(`http://127.0.0.1:${stranger.address().port}`)
  await page.evaluate(() => (globalThis.seen = []))
  await page.evaluate(listen, server.url)
  await sees('refused')
})
