// Runs Eddy on a throwaway folder, with the tracker's schema and sample data.

import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import pg from 'pg'

const binary = process.env.EDDY_BINARY ?? join(import.meta.dirname, '../../../bin/eddy')

/**
 * This process and Eddy end together.
 * @param {string} origin That of the page.
 * @param {string} jwtSecret
 * @param {string[]} flags More for "eddy serve".
 */
export async function startDatabase(origin, jwtSecret, flags) {
  const data = mkdtempSync(join(tmpdir(), 'eddy-tracker-'))
  const password = randomBytes(12).toString('hex')
  const args = ['serve', '--data', data, '--listen', '127.0.0.1:0', '--http', '127.0.0.1:0', '--http-origins', origin, ...flags]
  const eddy = spawn(binary, args, { env: { EDDY_PASSWORD: password, EDDY_JWT_SECRET: jwtSecret }, stdio: ['ignore', 'ignore', 'pipe'] })
  process.on('exit', () => {
    eddy.kill('SIGKILL')
    rmSync(data, { recursive: true, maxRetries: 3 })
  })

  const [, httpUrl, port] = await addressesOf(eddy)
  const postgresUrl = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`
  const db = new pg.Client(postgresUrl)
  await db.connect()
  for (const file of ['schema.sql', 'seed.sql']) await db.query(readFileSync(join(import.meta.dirname, file), 'utf8'))
  await db.end()
  return { httpUrl, postgresUrl, password }
}

/**
 * Reads the ports that Eddy has picked from its log.
 * @param {import('node:child_process').ChildProcessByStdio<null, null, import('node:stream').Readable>} eddy
 * @returns {Promise<RegExpExecArray>}
 */
function addressesOf(eddy) {
  let log = ''
  eddy.on('close', () => {
    console.error(`Eddy has stopped.\n${log}`)
    process.exit(1)
  })
  return new Promise((resolve, reject) => {
    eddy.on('error', (cause) => reject(new Error(`cannot run ${binary}: run "make build", or set EDDY_BINARY`, { cause })))
    eddy.stderr.on('data', (text) => {
      log += text
      const ready = /console=(http:\S+\/).* -p (\d+)/s.exec(log)
      if (ready) resolve(ready)
    })
  })
}
