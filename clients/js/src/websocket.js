/** @param {string} url */
export function openSocket(url) {
  if (!globalThis.WebSocket) throw new Error('there is no WebSocket: install the package eddy-client, or start Node 20 with --experimental-websocket')
  return new WebSocket(url)
}
