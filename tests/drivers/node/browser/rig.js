// What the browser's tests share: Chromium, and for each test the program that EDDY_BINARY names.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import assert from 'node:assert/strict'
import pg from 'pg'
import { chromium } from 'playwright-core'

const PATIENCE_MS = 60_000

export const JWT_SECRET = 'a secret for tests, and for nothing else'

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' })

/** Waits until read gives what is wanted. */
export async function eventually(read, want) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    if (isDeepStrictEqual(await read(), want)) return
  }
  assert.deepEqual(await read(), want)
}

/** A server, which keeps its HTTP port across restarts. */
export class Server {
  http = '127.0.0.1:0'
  jwtSecret = undefined

  constructor(password = '', ...flags) {
    this.password = password
    this.flags = flags
  }

  get url() {
    return `http://${this.http}/`
  }

  async start() {
    this.data ??= await mkdtemp(join(tmpdir(), 'eddy-browser-'))
    const args = ['serve', '--data', this.data, '--listen', '127.0.0.1:0', '--http', this.http, ...this.flags]
    const env = { EDDY_PASSWORD: this.password, EDDY_JWT_SECRET: this.jwtSecret }
    this.process = spawn(process.env.EDDY_BINARY, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
    const [, http, port] = await new Promise((resolve, reject) => {
      let log = ''
      this.process.stderr.on('data', (text) => {
        const ready = /console=http:\/\/(\S+)\/.* -p (\d+)/s.exec((log += text))
        if (ready) resolve(ready)
      })
      this.process.on('error', reject).on('exit', () => reject(new Error(log)))
    })
    this.http = http
    this.postgresUrl = `postgres://postgres:${this.password}@127.0.0.1:${port}/postgres`
    this.db = new pg.Client({ host: '127.0.0.1', port, user: 'postgres', password: this.password })
    await this.db.connect()
    return this
  }

  sql(text, ...values) {
    return this.db.query(text, values)
  }

  async kill() {
    await this.db.end()
    this.process.kill('SIGKILL')
    await once(this.process, 'exit')
  }

  async remove() {
    await this.kill()
    await rm(this.data, { recursive: true })
  }
}

/** Gives a test a server and a page, and fails it if a script there throws or goes to another site. */
export async function setUp(t, browser, server = new Server(), pageOptions = {}) {
  await server.start()
  const page = await browser.newPage(pageOptions)
  const faults = []
  page.setDefaultTimeout(PATIENCE_MS)
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('request', (request) => new URL(request.url()).hostname === '127.0.0.1' || faults.push(request.url()))
  page.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()))
  t.after(async () => {
    await page.close()
    await server.remove()
    assert.deepEqual(faults, [])
  })
  return { server, page, faults }
}
