// The package as a user gets it: packed, and installed in an empty project.

import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { cp, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { promisify } from 'node:util'
import { eventually, JWT_SECRET, Server } from './rig.js'

const here = import.meta.dirname
const source = join(here, '../../../../clients/js')
const { SignJWT } = await import(createRequire(join(source, 'package.json')).resolve('jose'))
const project = await mkdtemp(join(tmpdir(), 'eddy-package-'))
const run = async (program, ...args) => (await promisify(execFile)(program, args, { cwd: project })).stdout

await writeFile(join(project, 'package.json'), '{"type": "module"}')
await writeFile(join(project, 'client.js'), "export * from 'eddy-client'")
const [{ filename }] = JSON.parse(await run('npm', 'pack', '--json', source))
await run('npm', 'install', '--prefer-offline', '--no-audit', `./${filename}`)
const { Eddy } = await import(join(project, 'client.js'))

const server = new Server('secret')
server.jwtSecret = JWT_SECRET
await server.start()
after(() => Promise.all([server.remove(), rm(project, { recursive: true })]))
for (const file of ['schema.sql', 'seed.sql']) await server.sql(await readFile(join(source, 'example', file), 'utf8'))

const sign = (sub, claims = {}) =>
  new SignJWT({ sub, role: 'member', ...claims }).setProtectedHeader({ alg: 'HS256' }).setExpirationTime('1 hour').sign(Buffer.from(JWT_SECRET))

function open(t, url, options) {
  const eddy = new Eddy(url, options)
  t.after(() => eddy.close())
  return eddy
}

test('its types check a program against what "eddy types" prints, as the example has it', async () => {
  const api = await run(process.env.EDDY_BINARY, 'types', '--server', server.postgresUrl)
  assert.equal(api, await readFile(join(source, 'example/app/api.ts'), 'utf8'))
  await writeFile(join(project, 'api.ts'), api)
  await cp(join(here, 'typed.ts'), join(project, 'typed.ts'))
  await symlink(join(source, 'node_modules/@types'), join(project, 'node_modules/@types'))
  const options = { strict: true, noEmit: true, module: 'nodenext', target: 'es2022', lib: ['es2022', 'dom'], types: [], skipLibCheck: true }
  await writeFile(join(project, 'tsconfig.json'), JSON.stringify({ files: ['typed.ts'], compilerOptions: options }))
  assert.equal(await run(join(here, '../node_modules/.bin/tsc')).catch((error) => error.stdout || error), '')
})

test('a watch follows new claims on one socket, and its unchanged rows stay the same objects', async (t) => {
  await server.sql(`CREATE FUNCTION api.plans() RETURNS TABLE (plan text, seats bigint) LANGUAGE sql STABLE
    AS $$ VALUES ('free', 9007199254740993), (eddy.jwt() ->> 'plan', 1) ORDER BY 1 $$`)
  let plan = 'trial'
  const statuses = []
  const states = []
  const eddy = open(t, server.url, { credentials: async () => ({ token: await sign('ann', { plan }) }), onStatus: (status) => statuses.push(status) })
  eddy.watch('plans', {}, (state) => states.push(state))
  await eventually(() => states.length, 1)
  plan = 'paid'
  await eddy.refresh()
  await eventually(() => states.at(-1).rows, [{ plan: 'free', seats: '9007199254740993' }, { plan: 'paid', seats: '1' }])
  assert.equal(states[1].rows[0], states[0].rows[0])
  assert.deepEqual(statuses, ['open'])
  assert.deepEqual((await eddy.call('plans')).result, states[1].rows)
})

/** Passes sockets on to the server, and breaks each of the first ones just before it gets so many answers to calls. */
async function startRelay(t, answers) {
  const relay = createServer((client) => {
    const [host, port] = server.http.split(':')
    const upstream = connect(port, host)
    let left = answers.shift() ?? Infinity
    client.pipe(upstream)
    upstream.on('data', (data) => {
      left -= data.toString().split('"type":"result"').length - 1
      if (left > 0) client.write(data)
      else client.destroy()
    })
    for (const socket of [client, upstream]) {
      socket.on('error', () => {}).on('close', () => [client, upstream].forEach((end) => end.destroy()))
    }
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  t.after(() => relay.close())
  return `http://127.0.0.1:${relay.address().port}`
}

test('through broken sockets, each call takes effect once, and is on show exactly once from its start', { concurrency: true }, async (t) => {
  await server.sql(`CREATE TABLE notes (n serial PRIMARY KEY, room int, note text CHECK (note NOT LIKE 'bad%'));
    GRANT SELECT, INSERT ON notes TO member; GRANT USAGE ON notes_n_seq TO member;
    CREATE FUNCTION api.notes(r int) RETURNS TABLE (note text) LANGUAGE sql STABLE AS 'SELECT note FROM notes WHERE room = r ORDER BY n';
    CREATE FUNCTION api.note(r int, t text) RETURNS void LANGUAGE sql AS 'INSERT INTO notes (room, note) VALUES (r, t)'`)
  const rooms = Array.from({ length: 6 }, (_, room) => t.test(`seed ${room}`, async (t) => {
    let seed = 1000 + room
    const random = (n) => (seed = (seed * 48271) % 2147483647) % n
    const statuses = []
    const url = await startRelay(t, [1 + random(8), 1 + random(8)])
    const eddy = open(t, url, { credentials: { token: await sign(`user ${room}`) }, onStatus: (status) => statuses.push(status) })
    const made = []
    const faults = []
    let shown
    eddy.watch('notes', { r: room }, ({ rows }) => {
      shown = rows.map((row) => row.note)
      const own = shown.filter((note) => note.startsWith('good'))
      if (own.join() !== made.join()) faults.push(`${own} after ${made}`)
    })
    await eventually(() => shown, [])
    const calls = []
    for (let i = 0; i < 30; i++) {
      const note = `${random(5) ? 'good' : 'bad'} ${i}`
      if (note.startsWith('good')) made.push(note)
      const call = eddy.call('note', { r: room, t: note }, { optimistic: { notes: (rows) => [...rows, { note }] } })
      calls.push(note.startsWith('good') ? call : assert.rejects(call, { code: '23514' }))
      if (random(2)) await server.sql('INSERT INTO notes (room, note) VALUES ($1, $2)', room, `other ${i}`)
      if (!random(6)) await calls.at(-1)
    }
    await Promise.all(calls)
    const { rows } = await server.sql('SELECT note FROM notes WHERE room = $1 ORDER BY n', room)
    await eventually(() => shown, rows.map((row) => row.note))
    assert.deepEqual(faults, [])
    assert.deepEqual(statuses, ['open', 'connecting', 'open', 'connecting', 'open'])
  }))
  await Promise.all(rooms)
})
