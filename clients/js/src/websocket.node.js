// Node 20 has no WebSocket of its own.

import WebSocket from 'ws'

/** @param {string} url */
export function openSocket(url) {
  const socket = new WebSocket(url, { maxPayload: 0 }) // a snapshot is one message, of any size
  socket.on('error', () => {}) // it would end the process, and 'close' follows
  return socket
}
