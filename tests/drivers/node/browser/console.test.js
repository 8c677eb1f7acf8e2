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

test('a large result is cut short, and says so', async (t) => {
  const { page, watch } = await openConsole(t)
  await watch('SELECT generate_series(1, 20000)')
  await page.getByText('The first 500 of 20,000 rows are shown.').waitFor()
  assert.equal(await page.locator('#grid tbody tr').count(), 500)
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
  const { server, page, shows, lists } = await openConsole(t, '', { viewport: { width: 360, height: 700 } })
  const markup = '<img src=x onerror=alert(1)>'
  await lists('Sinks', 'No sinks yet')
  await server.sql(`CREATE TABLE "${markup}" ("${markup}" text, n int);
    CREATE SINK "${markup}" TO '${server.url}nowhere'; INSERT INTO "${markup}" VALUES ('${markup}', 1);
    SCHEDULE '${markup}' ONCE AFTER 0 AS $$SELECT "${markup}"::int FROM "${markup}"$$`)
  await server.sql(`SUBSCRIBE (name = '${markup}') SELECT '${markup}'`)
  const checkPage = async () => {
    assert.equal(await page.locator('main img').count(), 0)
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360)
  }
  for (const [name, pattern] of [
    ['Sinks', /<img.*nowhere.*404.*failing/],
    ['Tasks', /<img.*invalid input syntax for type integer: "<img.*failing/],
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
  const { server, page, watch, shows, lists } = await openConsole(t, 'secret')
  await server.sql("CREATE USER ann PASSWORD 'pä ss'; CREATE TABLE mine (); GRANT SELECT ON mine TO ann")
  await server.sql('CREATE DATABASE other')
  page.on('request', (request) => assert.doesNotMatch(request.url(), /password|token/))
  const logIn = async (password) => {
    await page.getByLabel('User').fill('ann')
    await page.getByLabel('Password').fill(password)
    await page.getByRole('button', { name: 'Log in' }).click()
  }
  await logIn('wrong')
  await page.getByText('password authentication failed').waitFor()
  await logIn('pä ss')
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
  await logIn('pä ss')
  await page.getByRole('button', { name: 'Log out' }).click()
  await page.getByLabel('Password').waitFor()
})
