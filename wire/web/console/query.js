// The page on which one query is typed and watched.

import { connect } from './api.js'
import { byId, element, showProblem } from './dom.js'
import { chosenUser, describeUser, forgetUser } from './runas.js'
import { Watch } from './watch.js'

const MAX_SUGGESTIONS = 6

/** @type {HTMLTextAreaElement} */
const input = byId('sql')
/** @type {import('../eddy.js').Eddy} */
let connection
/** @type {import('../eddy.js').Eddy | undefined} The socket of a query that runs as a user. */
let userConnection
/** @type {Watch | undefined} */
let current
/** @type {import('./watch.js').Subject | undefined} What was being watched when the login ended. */
let suspended
/** The last query that a click on a table has put in the editor. Any other text there is the user's. */
let generated = ''

/** Starts on a new connection, with the query that has been suspended, if any. @param {import('../eddy.js').Eddy} eddy */
export function attach(eddy) {
  const subject = suspended
  suspended = undefined
  connection = eddy
  if (subject) watch(subject)
  else clearResult()
}

/** Takes the result off the page, and keeps its query for the next login. */
export function suspend() {
  if (current && !current.stopped) suspended = current.subject
  clearResult()
  suggest([])
}

/** Leaves nothing of one role's for the next to see. */
export function forget() {
  clearResult()
  suspended = undefined
  input.value = generated = ''
  forgetUser()
  sessionStorage.removeItem('sql')
}

export function showDisconnected() {
  if (!userConnection) current?.disconnect()
}

function clearResult() {
  current?.stop()
  current = undefined
  userConnection?.close()
  userConnection = undefined
  for (const id of ['summary', 'grid', 'chart', 'watched-sql', 'watched-user']) byId(id).replaceChildren()
  showProblem(byId('query-problem'))
  byId('result').hidden = true
  byId('watched').hidden = true
  byId('watched-as').hidden = true
  byId('welcome').hidden = false
}

/** @typedef {{name: string, key: string[] | null}} Table Its names are as SQL writes them. */

/** Watches the rows with the highest keys, which as a rule are the newest. @param {Table} table */
export function watchTable({ name, key }) {
  const order = key ? ` ORDER BY ${key.map((column) => `${column} DESC`).join(', ')}` : ''
  const sql = `SELECT * FROM ${name}${order} LIMIT 100`
  if (!input.value.trim() || input.value === generated) input.value = generated = sql
  location.hash = 'query'
  watchAsChosen(sql)
}

/** @param {Table[]} tables */
export function suggest(tables) {
  const chip = (/** @type {Table} */ table) => element('button', { onclick: () => watchTable(table) }, table.name)
  byId('suggestions').replaceChildren(...tables.slice(0, MAX_SUGGESTIONS).map(chip))
}

/** @param {import('./watch.js').Subject} subject */
function watch(subject) {
  clearResult()
  byId('welcome').hidden = true
  byId('watched').hidden = subject.sql === input.value
  byId('watched-sql').textContent = subject.sql
  if (subject.as) {
    byId('watched-as').hidden = false
    byId('watched-user').textContent = describeUser(subject.as)
    userConnection = connect({ as: subject.as, onStatus: (status) => status === 'connecting' && current?.disconnect() })
  }
  current = new Watch(userConnection ?? connection, subject, (position) => pointAt(subject.sql, position))
}

/** @param {string} sql */
function watchAsChosen(sql) {
  let as
  try {
    as = chosenUser()
  } catch (error) {
    clearResult()
    showProblem(byId('query-problem'), /** @type {Error} */ (error))
    return
  }
  watch({ sql, as })
}

function watchTyped() {
  if (input.value.trim()) watchAsChosen(input.value)
}

/** Selects the word at which an error is. @param {string} sql @param {number} position In characters, from 1. */
function pointAt(sql, position) {
  if (sql !== input.value) return
  const start = [...sql].slice(0, position - 1).join('').length
  input.focus()
  input.setSelectionRange(start, start + (/^(\w+|.)/u.exec(sql.slice(start))?.[0].length ?? 0))
}

input.value = sessionStorage.getItem('sql') ?? ''
input.oninput = () => sessionStorage.setItem('sql', input.value)
input.onkeydown = (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) watchTyped()
}
byId('editor').onsubmit = (event) => {
  event.preventDefault()
  watchTyped()
}
byId('stop').onclick = () => current?.stop()
