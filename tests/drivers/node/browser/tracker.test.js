// The example, started as a user starts it, with two users at once. It runs under React's StrictMode.

import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { get } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { after, test } from 'node:test'
import pg from 'pg'
import { eventually, launch } from './rig.js'

const client = join(import.meta.dirname, '../../../../clients/js')
const args = [join(client, 'example/start.js'), '--user-statement-time', '5m'] // a test keeps a call waiting
const example = spawn('node', args, { env: { ...process.env, PORT: '0' }, stdio: ['ignore', 'pipe', 'inherit'] })
process.on('exit', () => example.kill())
const ended = once(example, 'exit')
const [greeting] = await Promise.race([once(example.stdout, 'data'), ended])
const [origin, postgresUrl, eddyUrl] = `${greeting}`.match(/\w+:\/\/\S+/g)
const browser = await launch()
const db = new pg.Client(postgresUrl)
await db.connect()
const faults = []
after(async () => {
  await Promise.all([browser.close(), db.end()])
  example.kill()
  await ended
  assert.deepEqual(faults, [])
})

/** Each issue as the first word of its title, and its count of comments. */
const summarize = (items) => items.map((li) => `${li.querySelector('.title').textContent.split(' ')[0]} ${li.querySelector('.count').textContent}`)

async function signIn(name) {
  const page = await browser.newPage()
  const received = []
  const sent = []
  page.setDefaultTimeout(60_000)
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()))
  page.on('dialog', (dialog) => dialog.accept())
  page.on('websocket', (socket) => {
    socket.on('framereceived', ({ payload }) => received.push(payload))
    socket.on('framesent', ({ payload }) => sent.push(JSON.parse(payload)))
  })
  await page.goto(origin)
  await page.getByRole('button', { name: new RegExp(`^${name}`, 'i') }).click()
  await page.locator('.status.live').waitFor()
  return {
    page, received, sent,
    lists: (...want) => eventually(() => page.$$eval('.issues li', summarize), want),
    shows: (selector, ...want) => eventually(() => page.locator(selector).allTextContents(), want),
    press: (name) => page.getByRole('button', { name }).click(),
    async enter(label, text) {
      await page.getByLabel(label, { exact: true }).fill(text)
      await page.keyboard.press('Enter')
    },
  }
}

const [ann, bob] = await Promise.all([signIn('ann'), signIn('bob')])
const functionsSent = (user, type) => user.sent.filter((message) => message.type === type).map((message) => message.function)

test('each sees their own teams, with one subscription for each query', async () => {
  await ann.shows('nav button', 'Harbor')
  await bob.shows('nav button', 'Harbor', 'Orchard')
  for (const user of [ann, bob]) await user.lists('Tide 2', 'Let 0', 'Invoices 1')
  assert.deepEqual(functionsSent(ann, 'subscribe'), ['my_tenants', 'list_issues'])
})

test('edits show before their commit, once, and then reach the other user', async () => {
  await ann.press('Tide')
  await ann.shows('.comments .name', 'bob', 'ann')
  await ann.page.evaluate(() => {
    globalThis.counts = []
    const record = () => globalThis.counts.push([...document.querySelectorAll('.count')].map((count) => count.textContent).join())
    new MutationObserver(record).observe(document.querySelector('.issues'), { subtree: true, childList: true, characterData: true })
  })
  await db.query('BEGIN; LOCK comments IN SHARE MODE')
  await ann.enter('New comment', '<b>On it</b>')
  await ann.enter('New issue', 'Buoy 4 is adrift')
  await ann.lists('Buoy 0', 'Tide 3', 'Let 0', 'Invoices 1')
  await bob.lists('Tide 2', 'Let 0', 'Invoices 1')
  await db.query('COMMIT')
  await bob.lists('Buoy 0', 'Tide 3', 'Let 0', 'Invoices 1')
  await bob.press('Tide')
  await bob.shows('.comments li:last-child p', '<b>On it</b>')
  await bob.press('Close issue')
  await ann.lists('Buoy 0', 'Let 0', 'Invoices 1')
  assert.deepEqual(await ann.page.evaluate(() => globalThis.counts), ['3,0,1', '0,3,0,1', '0,0,1'])
})

test('a refused edit rolls back, and keeps what was typed', async () => {
  const title = 'x'.repeat(121)
  await ann.press('Buoy')
  await ann.page.getByRole('heading', { name: 'Buoy' }).waitFor()
  await ann.press('Rename')
  await ann.enter('Title', title)
  await ann.page.getByRole('alert').getByText('title_has_1_to_120_characters').waitFor()
  await ann.lists('Buoy 0', 'Let 0', 'Invoices 1')
  assert.equal(await ann.page.getByLabel('Title').inputValue(), title)
  await ann.enter('Title', 'Beacon 4 is adrift')
  await bob.lists('Beacon 0', 'Let 0', 'Invoices 1')
})

test('a search is live, and leaves no subscription behind', async () => {
  await ann.page.getByLabel('Search').pressSequentially('CRANE')
  await ann.lists('Invoices 1')
  await bob.enter('New issue', 'Crane 2 squeaks')
  await ann.lists('Crane 0', 'Invoices 1')
  await eventually(() => functionsSent(ann, 'subscribe').length - functionsSent(ann, 'unsubscribe').length, 4)
})

test('hooks share a subscription, and never give the rows of other arguments unless asked to', async () => {
  const contents = `
    import { Eddy } from 'eddy-client'
    import { EddyProvider, useLiveQuery } from 'eddy-client/react'
    import { StrictMode } from 'react'
    import { createRoot } from 'react-dom/client'
    import { fetchToken } from './example/app/session'
    const eddy = new Eddy('${eddyUrl}', { credentials: fetchToken })
    const root = createRoot(document.createElement('div'))
    globalThis.renders = new Set()
    function Probe({ tenant }) {
      const own = useLiveQuery('list_issues', { tenant, closed: true })
      const kept = useLiveQuery('list_issues', { closed: true, tenant }, { keepPrevious: true })
      renders.add([tenant, own.status, own.rows.length, kept.rows.length, own.error?.code ?? []].flat().join(' '))
    }
    globalThis.show = (tenant) => root.render(<StrictMode><EddyProvider client={eddy}><Probe tenant={tenant} /></EddyProvider></StrictMode>)`
  const esbuild = createRequire(join(client, 'package.json'))('esbuild')
  const built = await esbuild.build({ stdin: { contents, resolveDir: client, loader: 'jsx' }, bundle: true, write: false, jsx: 'automatic' })
  const before = functionsSent(bob, 'subscribe').length
  await bob.page.addScriptTag({ content: built.outputFiles[0].text })
  const want = []
  for (const [tenant, ...renders] of [[1, '1 loading 0 0', '1 live 2 2'], [2, '2 loading 0 2', '2 live 0 0'], ['x', 'x loading 0 0', 'x error 0 0 22P02']]) {
    want.push(...renders)
    await bob.page.evaluate((tenant) => globalThis.show(tenant), tenant)
    await eventually(() => bob.page.evaluate(() => [...globalThis.renders]), want)
  }
  assert.equal(functionsSent(bob, 'subscribe').length - before, 3)
})

test("a tenant's rows never reach a user of another, who cannot write them either", async () => {
  await bob.press('Orchard')
  await bob.enter('New issue', 'Pears ripen early')
  await bob.lists('Pears 0', 'Frost 1', 'Export 0')
  await eventually(async () => (await db.query("SELECT author FROM issues WHERE title LIKE 'Pears%'")).rows, [{ author: 'bob' }])
  await db.query("UPDATE issues SET title = 'Hoist 2 of the crane squeaks' WHERE title LIKE 'Crane%'")
  await ann.lists('Hoist 0', 'Invoices 1')
  assert.doesNotMatch(ann.received.join(), /Orchard|Pears|Frost/)

  const token = await (await fetch(`${origin}/dev/token?user=ann`, { method: 'POST' })).text()
  const headers = { Authorization: `Bearer ${token}` }
  const call = (name, args) => fetch(`${eddyUrl}v1/call/${name}`, { method: 'POST', body: JSON.stringify(args), headers })
  const { rows: [{ id: issue }] } = await db.query("SELECT id FROM issues WHERE title LIKE 'Frost%'")
  assert.deepEqual((await (await call('list_issues', { tenant: 2, closed: false })).json()).result, [])
  assert.deepEqual((await (await call('list_comments', { issue })).json()).result, [])
  assert.equal((await call('create_issue', { id: crypto.randomUUID(), tenant: 2, title: 'Planted' })).status, 403)
  assert.equal((await call('add_comment', { id: crypto.randomUUID(), issue, body: 'Planted' })).status, 403)
  assert.equal((await call('rename_issue', { issue, title: 'Planted' })).status, 200)
  assert.deepEqual((await db.query("SELECT FROM issues WHERE title = 'Planted'")).rows, [])
})

test('a membership that is removed takes its rows away in one message, and a new one brings rows', async () => {
  await bob.press('Frost')
  await bob.shows('.comments .name', 'bob')
  await db.query("DELETE FROM memberships WHERE user_id = 'bob' AND tenant_id = 2")
  await bob.shows('nav button', 'Harbor')
  await bob.lists('Hoist 0', 'Beacon 0', 'Let 0', 'Invoices 1')
  const { diffs } = JSON.parse(bob.received.findLast((message) => message.includes('Orchard')))
  assert.deepEqual(diffs.map((diff) => diff.removed_rows.length).sort(), [1, 1, 1, 3])

  await ann.press('Leave team')
  await ann.shows('.empty', 'You are in no team.')
  await db.query("INSERT INTO memberships VALUES ('ann', 2)")
  await ann.lists('Pears 0', 'Frost 1', 'Export 0')
})

test('the stand-in gives tokens only for its sample users, and only under its own address', async () => {
  assert.equal((await fetch(`${origin}/dev/token?user=postgres`, { method: 'POST' })).status, 404)
  const [response] = await once(get(`${origin}/dev/token?user=ann`, { method: 'POST', headers: { Host: 'elsewhere.example' } }), 'response')
  assert.equal(response.resume().statusCode, 307)
})
