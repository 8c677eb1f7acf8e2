import assert from 'node:assert/strict'
import { after, test } from 'node:test'
import { eventually, launch, Server, setUp } from './rig.js'

const browser = await launch()
after(() => browser.close())

const ORDERS = `CREATE TABLE orders (id bigint PRIMARY KEY, status text, total numeric);
  INSERT INTO orders VALUES (1, 'pending', 10.50), (2, 'shipped', 30)`

async function openConsole(t, password, pageOptions) {
  const { server, page } = await setUp(t, browser, new Server(password), pageOptions)
  await server.sql(ORDERS)
  await page.clock.install()
  await page.goto(server.url)
  const rowsOf = (box) => page.$$eval(`${box} tbody tr`, (rows) => rows.map((tr) => [tr.className, ...[...tr.cells].map((td) => td.textContent)].join('|')))
  return {
    server, page,
    watch: async (sql) => {
      await page.fill('#sql', sql)
      await page.press('#sql', 'Control+Enter')
    },
    column: (number, ...want) => eventually(() => page.locator(`#grid tbody tr:not(.removed) td:nth-child(${number})`).allTextContents(), want),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    logIn: async (user, password) => {
      await page.getByLabel('User').fill(user)
      await page.getByLabel('Password').fill(password)
      await page.getByRole('button', { name: 'Log in' }).click()
    },
    shows: (...want) => eventually(() => rowsOf('#grid'), want),
    lists: async (name, pattern) => {
      await page.getByRole('link', { name }).click()
      await page.locator('#listing', { hasText: pattern }).waitFor()
    },
  }
}

test('rows change in place, in order, and are marked for a moment', async (t) => {
  const { server, page, watch, shows } = await openConsole(t)
  await watch('SELECT * FROM orders ORDER BY total DESC')
  await shows('|2|shipped|30', '|1|pending|10.50')
  const first = await page.$('#grid tbody tr')
  await page.clock.pauseAt(Date.now() + 20_000) // so that no mark fades before it is seen
  await server.sql("UPDATE orders SET status = NULL WHERE id = 2; DELETE FROM orders WHERE id = 1; INSERT INTO orders VALUES (9007199254740993, 'new', 20)")
  await eventually(() => page.clock.runFor(10).then(() => page.locator('#grid .added').count()), 1)
  await shows('changed|2|NULL|30', 'added|9007199254740993|new|20', 'removed|1|pending|10.50')
  assert.deepEqual(await first.$$eval('.new', (cells) => cells.map((td) => td.textContent)), ['NULL'])
  await page.clock.resume()
  await shows('|2|NULL|30', '|9007199254740993|new|20')
  await page.click('#grid th:has-text("total") button')
  await shows('|9007199254740993|new|20', '|2|NULL|30')
  await page.click('#stop')
  await eventually(async () => (await server.sql('SHOW SUBSCRIPTIONS')).rows, [])
})

test('Stop just after a delete leaves no struck row', async (t) => {
  const { server, page, watch, shows } = await openConsole(t)
  await watch('SELECT id FROM orders ORDER BY id')
  await shows('|1', '|2')
  await page.clock.pauseAt(Date.now() + 20_000)
  await server.sql('DELETE FROM orders WHERE id = 1')
  await eventually(() => page.clock.runFor(10).then(() => page.locator('#grid .removed').count()), 1)
  await shows('removed|1', '|2')
  await page.click('#stop')
  await shows('|2')
})

test('rows keep to any ORDER BY, and a heading sorts by any type', async (t) => {
  const { server, page, watch, column } = await openConsole(t)
  await server.sql(`CREATE TYPE size AS ENUM ('small', 'medium', 'large');
    CREATE TABLE t (id int, size size, span interval, big bigint, doc json, rank int);
    INSERT INTO t VALUES (1, 'large', '10 days', 9007199254740993, '"b"', 1), (2, 'small', '1 year', 9007199254740992, '"c"', NULL)`)
  await watch('SELECT id, size AS a, span AS a, big, doc FROM t ORDER BY -rank DESC NULLS LAST; -- not by id')
  await column(1, '1', '2')
  await server.sql(`INSERT INTO t VALUES (3, 'medium', '9 hours', 5, '"a"', 0)`)
  await column(1, '3', '1', '2')
  const sortBy = (number) => page.click(`#grid th:nth-child(${number}) button`)
  for (const [number, ascending] of [[2, '231'], [3, '312'], [4, '321'], [5, '312']]) {
    await sortBy(number)
    await column(1, ...ascending)
    await sortBy(number)
    await column(1, ...[...ascending].reverse())
    assert.equal(await page.getAttribute(`#grid th:nth-child(${number})`, 'aria-sort'), 'descending')
  }
  await server.sql(`INSERT INTO t (id, doc, rank) VALUES (4, '"bb"', 2)`)
  await column(1, '2', '4', '1', '3')
  await sortBy(5)
  await column(1, '3', '1', '4', '2')
  assert.equal(await page.locator('#grid [aria-sort]').count(), 0)
})

test('values are exact, and a long one opens', async (t) => {
  const { server, page, watch, shows, press, lists } = await openConsole(t)
  await watch(`SELECT '{"a": 9007199254740993, "a": 1.0}'::json, 'null'::jsonb, NULL::jsonb, '"null"'::jsonb, 0.1000000000000000000001, true`)
  await shows('|{"a": 9007199254740993, "a": 1.0}|null|NULL|"null"|0.1000000000000000000001|true')
  assert.deepEqual(await page.locator('#grid td.null').allTextContents(), ['NULL'])

  await watch("SELECT repeat('<b>é ', 20000) || E'\\nend'")
  await page.click('#grid .excerpt')
  assert.equal(await page.textContent('#viewer pre'), `${'<b>é '.repeat(20000)}\nend`)
  await press('Close')

  const body = `SELECT '${'x'.repeat(5000)}', 'end'`
  await server.sql(`SCHEDULE 'it''s long' EVERY 1 DAY AS $$${body}$$`)
  await server.sql(`SUBSCRIBE ${body}`)
  for (const name of ['Tasks', 'Subscriptions']) {
    await lists(name, new RegExp(`^${name}.*xxx`))
    await page.locator('#listing .excerpt', { hasText: 'xxx' }).click()
    await eventually(() => page.textContent('#viewer pre'), body)
    await press('Close')
  }
})

test('each bar has the label and the figure of its row', async (t) => {
  const { watch, page } = await openConsole(t)
  const bars = () => page.$$eval('.bars > div', (all) => all.map((bar) => `${bar.firstChild.textContent}=${bar.lastChild.textContent}`))
  await watch("SELECT 'n' || n, n FROM generate_series(1, 40) n ORDER BY n DESC")
  await eventually(bars, Array.from({ length: 40 }, (_, i) => `n${40 - i}=${40 - i}`))
  for (const [sql, ...want] of [
    ["VALUES (7, date '2030-01-01'), (8, '2030-01-02')", '2030-01-01=7', '2030-01-02=8'],
    ['VALUES (2030, 5, 7), (2031, 5, 8)', '2030=7', '2031=8'],
    ["VALUES ('north', 'tea', 7), ('north', 'milk', 8)", 'north · tea=7', 'north · milk=8'],
    ["VALUES ('north', 2030, 7), ('north', 2031, NULL)", 'north · 2030=7', 'north · 2031=NULL'],
  ]) {
    await watch(sql)
    await eventually(bars, want)
  }
})

test('a numeric result has a chart', async (t) => {
  const { server, page, watch, shows } = await openConsole(t)
  const widths = () => page.$$eval('.bars i', (bars) => bars.map((bar) => bar.style.width))
  await watch('SELECT status, sum(total) FROM orders GROUP BY 1 ORDER BY 1')
  await eventually(widths, ['35%', '100%'])
  await server.sql('UPDATE orders SET total = 60 WHERE id = 1')
  await eventually(widths, ['100%', '50%'])

  await watch('SELECT sum(total) FROM orders')
  await shows('|90')
  await server.sql('DELETE FROM orders WHERE id = 1')
  await page.locator('.line p', { hasText: '30 to 90' }).waitFor()
  assert.equal(await page.textContent('.line b'), '30')

  await watch('SELECT id, status FROM orders')
  await shows('|2|shipped')
  assert.equal(await page.isVisible('#chart'), false)
})

test('every row of a large result, and of a long listing, can be reached', async (t) => {
  const { server, page, watch, column, press, lists } = await openConsole(t)
  const pageFrom = (first) => Array.from({ length: 500 }, (_, i) => `${first + i}`)
  await server.sql('CREATE TABLE many AS SELECT generate_series(1, 10000) AS id')
  await watch('SELECT id FROM many ORDER BY id')
  await column(1, ...pageFrom(1))
  for (let first = 501; first < 10_000; first += 500) {
    await page.locator('#grid .pager button', { hasText: 'Next' }).click()
    await column(1, ...pageFrom(first))
  }
  await page.getByText('9,501–10,000 of 10,000').waitFor()
  await server.sql('DELETE FROM many WHERE id > 1000')
  await column(1, ...pageFrom(501))

  await server.sql(Array.from({ length: 520 }, (_, i) => `CREATE VIEW v${1000 + i} AS SELECT 1`).join(';'))
  await lists('Tables', '1–500 of 522')
  await press('Last')
  await page.getByRole('button', { name: 'v1519' }).waitFor()
  await server.sql(`DROP VIEW ${Array.from({ length: 30 }, (_, i) => `v${1000 + i}`)}`)
  await page.locator('#listing', { hasText: 'orders' }).waitFor()
})

test('a click on a table keeps what has been typed', async (t) => {
  const { server, page, shows, press, lists } = await openConsole(t)
  await server.sql('CREATE TABLE other AS SELECT 7 AS n')
  for (const [table, typed, want] of [
    ['orders', undefined, 'SELECT * FROM orders ORDER BY id DESC LIMIT 100'],
    ['other', undefined, 'SELECT * FROM other LIMIT 100'],
    ['orders', 'SELECT half a query', 'SELECT half a query'],
  ]) {
    if (typed) await page.fill('#sql', typed)
    await lists('Tables', table)
    await press(table)
    await page.locator('#sql').waitFor()
    assert.equal(await page.inputValue('#sql'), want)
    assert.equal(await page.isVisible('#watched'), Boolean(typed))
  }
  await shows('|2|shipped|30', '|1|pending|10.50')
})

test('a task that runs once is finished afterwards', async (t) => {
  const { server, page, lists } = await openConsole(t)
  await server.sql(`SCHEDULE 'a' ONCE AFTER 0 AS 'SELECT 1'; SCHEDULE 'b' ONCE AFTER 1 DAY AS 'SELECT 1';
    SCHEDULE 'c' ONCE AFTER 0 AS 'SELECT 1 / 0'; SCHEDULE 'd' ON CHANGE OF orders AS 'SELECT 1'`)
  await lists('Tasks', 'ONCE')
  await eventually(() => page.locator('#listing .state').allTextContents(), ['finished', 'active', 'failed', 'active'])
})

test('nothing is called live while the server is down', async (t) => {
  const { server, page, watch, lists } = await openConsole(t)
  const states = () => page.locator('.state:visible').allTextContents()
  await watch('TABLE orders')
  await eventually(states, ['connected', 'live'])
  await lists('Subscriptions', 'TABLE orders')
  await server.kill()
  await page.getByText('the server cannot be reached').waitFor()
  await eventually(states, ['connecting'])
  await page.getByRole('link', { name: 'Query' }).click()
  await eventually(states, ['connecting', 'disconnected'])
  await server.start()
  await eventually(states, ['connected', 'live'])
})

test('errors are shown, and a query outlasts a failure and a restart', async (t) => {
  const { server, page, watch, shows } = await openConsole(t)
  await watch("SELECT '😀', nope FROM orders")
  await page.getByText('column "nope" does not exist').waitFor()
  assert.equal(await page.$eval('#sql', (box) => box.value.slice(box.selectionStart, box.selectionEnd)), 'nope')
  await watch('SELECT 6 / count(*) FROM orders')
  await shows('|3')
  await server.sql('DELETE FROM orders')
  await page.getByText('division by zero').waitFor()
  await server.kill()
  await page.locator('#connection.connecting').waitFor()
  await server.start()
  await server.sql('INSERT INTO orders VALUES (1)')
  await shows('|6')
  assert.equal(await page.isVisible('#query-problem'), false)
})

test('the listings show names, data and errors as text, also on a narrow page', async (t) => {
  const { server, page, shows, lists } = await openConsole(t, '', { viewport: { width: 320, height: 700 } })
  const markup = '<img src=x onerror=alert(1)>'
  await lists('Sinks', 'No sinks yet')
  await server.sql(`CREATE TABLE "${markup}" ("${markup}" text, n int);
    CREATE SINK "${markup}" TO '${server.url}nowhere'; INSERT INTO "${markup}" VALUES ('${markup}', 1);
    SCHEDULE '${markup}' ONCE AFTER 0 AS $$SELECT "${markup}"::int FROM "${markup}"$$`)
  await server.sql(`SUBSCRIBE (name = '${markup}') SELECT '${markup}'`)
  const checkPage = async () => {
    assert.equal(await page.locator('main img').count(), 0)
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320)
    const overflowing = (all) => all.filter((part) => part.getBoundingClientRect().right > 320).map((part) => part.textContent)
    assert.deepEqual(await page.$$eval('header *', overflowing), [])
  }
  for (const [name, pattern] of [
    ['Sinks', /<img.*nowhere.*404.*failing/],
    ['Tasks', /<img.*invalid input syntax for type integer: "<img.*failed/],
    ['Subscriptions', /<img.*SELECT '<img.*live.*0 ms/],
    ['Tables', /<img.*<img.*, npostgres1ordersid, status, totalpostgres2/],
  ]) {
    await lists(name, pattern)
    await checkPage()
    if (name === 'Tasks') assert.equal(await page.locator('.runs .failed').count(), 1)
  }
  await page.click('#listing button.link')
  await shows(`|${markup}|1`)
  await checkPage()
  await lists('Tables', 'orders')
  await page.getByRole('button', { name: 'orders' }).click()
  await shows('|2|shipped|30', '|1|pending|10.50')
})

test('a role logs in, sees what it may, and is asked again when its token ends', async (t) => {
  const { server, page, watch, shows, lists, logIn } = await openConsole(t, 'secret')
  await server.sql("CREATE USER ann PASSWORD 'pä ss'; CREATE TABLE mine (); GRANT SELECT ON mine TO ann")
  await server.sql('CREATE DATABASE other')
  page.on('request', (request) => assert.doesNotMatch(request.url(), /password|token/))
  await logIn('ann', 'wrong')
  await page.getByText('password authentication failed').waitFor()
  await logIn('ann', 'pä ss')
  await lists('Tables', 'mine')
  assert.doesNotMatch(await page.textContent('#listing'), /orders/)
  await lists('Sinks', 'permission denied')
  await page.selectOption('#database', 'other')
  await lists('Tables', 'No tables yet')
  await page.goto(server.url)
  await watch('SELECT current_user, current_database()')
  await shows('|ann|other')
  await server.kill()
  await server.start()
  await page.locator('#login').getByText('the token is not valid').waitFor()
  await logIn('ann', 'pä ss')
  await shows('|ann|other')
  await page.locator('#summary .live').waitFor()
})

test('a logout ends the token, and no role sees what another has left', async (t) => {
  const { server, page, watch, shows, lists, press, logIn } = await openConsole(t, 'secret')
  await server.sql("CREATE USER ann PASSWORD 'a'; CREATE USER bob PASSWORD 'b'; GRANT SELECT ON orders TO ann")
  const leftovers = () => page.evaluate(() => {
    const all = document.body.textContent + document.getElementById('sql').value + JSON.stringify(sessionStorage)
    return all.match(/private|shipped|orders/g)
  })
  const workAsAnn = async () => {
    await logIn('ann', 'a')
    await watch("SELECT status AS private FROM orders WHERE status = 'shipped'")
    await shows('|shipped')
    await lists('Subscriptions', 'private')
  }

  await workAsAnn()
  const token = await page.evaluate(() => sessionStorage.getItem('token'))
  const statusOfToken = async () => (await fetch(`${server.url}console/listings/tables`, { headers: { Authorization: `Bearer ${token}` } })).status
  assert.equal(await statusOfToken(), 200)
  await press('Log out')
  await page.getByLabel('Password').waitFor()
  assert.equal(await leftovers(), null)
  await eventually(statusOfToken, 401)

  await page.goto(server.url)
  await workAsAnn()
  await server.sql('ALTER ROLE ann NOLOGIN')
  await page.locator('#login').getByText('not permitted to log in').waitFor()
  await logIn('bob', 'b')
  await page.locator('#connection.connected').waitFor()
  await lists('Sinks', 'permission denied')
  assert.equal(await leftovers(), null)
})

test("a query runs with a user's role and claims, also when it is sorted, until that is turned off", async (t) => {
  const { server, page, watch, column, press } = await openConsole(t)
  await server.sql(`CREATE ROLE member IN ROLE eddy_web; GRANT SELECT ON orders TO member; ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
    CREATE POLICY own ON orders USING (status = eddy.jwt() ->> 'desk')`)
  const runAs = async (role, claims) => {
    await page.getByLabel('Role').fill(role)
    await page.getByLabel('Claims').fill(claims)
    await watch('SELECT id FROM orders ORDER BY id DESC')
  }
  await press('Run as')
  for (const [role, claims, problem] of [
    ['', '', 'give the role or the claims'],
    ['member', '{desk}', 'the claims cannot be read'],
    ['member', '[]', 'must be a JSON object'],
    ['member', '{"sub": 9007199254740993}', 'write the long number in "sub" as a string'],
    ['nobody', '{}', 'nobody'],
  ]) {
    await runAs(role, claims)
    await page.locator('#query-problem').getByText(problem).waitFor()
  }
  await runAs('member', '{"desk": "pending"}')
  await column(1, '1')
  await server.sql("INSERT INTO orders VALUES (3, 'pending', 1), (4, 'shipped', 1)")
  await column(1, '3', '1')
  await page.locator('#grid th button').click()
  await column(1, '1', '3')
  await press('Run as')
  await watch('SELECT id FROM orders ORDER BY id DESC')
  await column(1, '4', '3', '2', '1')
  await eventually(async () => (await server.sql('SHOW SUBSCRIPTIONS')).rows.length, 1)
})
