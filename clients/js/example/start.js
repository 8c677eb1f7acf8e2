// Starts the tracker for development, on loopback only. The page talks to Eddy itself: this server only hands out
// its files, and the stand-in's tokens.

import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import * as esbuild from 'esbuild'
import { startDatabase } from './dev-database.js'
import { issueToken, secret } from './dev-identity.js'

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit())

const app = join(import.meta.dirname, 'app')
const server = createServer().listen(Number(process.env.PORT ?? 3000), '127.0.0.1')
await once(server, 'listening')
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address())
const origin = `http://127.0.0.1:${port}`
const database = startDatabase(origin, secret, process.argv.slice(2))

/** Each load of the page builds it again, so an edit shows at the next one. */
async function bundle() {
  const define = { EDDY_URL: JSON.stringify((await database).httpUrl) }
  const built = await esbuild.build({ entryPoints: [join(app, 'main.tsx')], bundle: true, write: false, jsx: 'automatic', define })
  return built.outputFiles[0].text
}

/** @type {Record<string, [type: string, read: (query: URLSearchParams) => Promise<string | undefined>]>} */
const routes = {
  'GET /': ['text/html', () => readFile(join(app, 'index.html'), 'utf8')],
  'GET /style.css': ['text/css', () => readFile(join(app, 'style.css'), 'utf8')],
  'GET /main.js': ['text/javascript', bundle],
  'POST /dev/token': ['text/plain', (query) => issueToken(query.get('user') ?? '')],
}

server.on('request', async (request, response) => {
  // Any site can point a name of its own at loopback, and its pages could then read a token.
  if (`http://${request.headers.host}` !== origin) return response.writeHead(307, { Location: origin }).end()
  try {
    const url = new URL(request.url ?? '/', origin)
    const [type, read] = routes[`${request.method} ${url.pathname}`] ?? []
    const body = await read?.(url.searchParams)
    if (body === undefined) return response.writeHead(404).end()
    response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8`, 'Cache-Control': 'no-store' }).end(body)
  } catch (error) {
    console.error(error)
    response.writeHead(500).end()
  }
})

const { httpUrl, postgresUrl, password } = await database
console.log(`The tracker: ${origin}
Its data:    psql ${postgresUrl}
The console: ${httpUrl} (postgres, ${password})
For development only: anyone on this machine can sign in. Ctrl-C stops it, and deletes the data.`)
