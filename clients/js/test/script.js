// A server whose every message the test writes, to put them in orders that a real one reaches only by chance.

import { on, once } from 'node:events'
import { Eddy } from 'eddy-client'
import { WebSocketServer } from 'ws'

export async function script(t, options) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  await once(server, 'listening')
  const sockets = on(server, 'connection')
  const eddy = new Eddy(`http://127.0.0.1:${server.address().port}`, options)
  t.after(() => {
    eddy.close()
    server.close()
  })
  let socket
  let messages
  const peer = {
    /** Returns the client's next message. */
    next: async () => JSON.parse((await messages.next()).value[0]),
    /** Resolves once the client has dealt with the messages, as it answers a ping only after those. */
    async send(...all) {
      for (const message of all) socket.send(JSON.stringify(message))
      socket.ping()
      await once(socket, 'pong')
    },
    /** Breaks the socket, if there is one, lets the next in, and returns its login. */
    async accept(ready = {}) {
      socket?.terminate()
      socket = (await sockets.next()).value[0]
      messages = on(socket, 'message')
      const login = await peer.next()
      await peer.send({ type: 'ready', ...ready })
      return login
    },
  }
  return { eddy, peer }
}

const rowsOf = (names) => [...names].map((name) => ({ name }))

/** Rows are written as one letter each. */
export function snapshot(id, names) {
  const rows = rowsOf(names)
  return { ...insert(id, '', 0), kind: 'snapshot', added_rows: rows, added_positions: rows.map((_, i) => i) }
}

export function insert(id, name, position) {
  return { subscription_id: id, kind: 'diff', added_rows: rowsOf(name), added_positions: [position], removed_rows: [], removed_positions: [] }
}

export const diffs = (seq, ...all) => ({ type: 'diffs', seq, diffs: all })
export const result = (id, seq) => ({ type: 'result', id, seq, result: null })
export const failure = (about, code) => ({ type: 'error', ...about, error: { code, message: 'refused' } })
