// Logs in and out, and switches between the pages.

import { connect, database, endToken, isLoginError, list, listAll, logIn, token } from './api.js'
import { byId, element, showProblem } from './dom.js'
import { showListing } from './listing.js'
import { listings } from './listings.js'
import { attach, forget, showDisconnected, suggest, suspend } from './query.js'
import { closeViewer } from './viewer.js'

/** @type {HTMLFormElement} */
const loginForm = byId('login')
/** @type {HTMLSelectElement} */
const databases = byId('database')
/** @type {import('../eddy.js').Eddy | undefined} */
let connection
/** Ends the refreshing of the page on show. */
let leavePage = new AbortController()

/** Takes all that the server has sent off the page, and shows the login form. @param {any} [error] */
function leave(error) {
  suspend()
  const closing = connection
  connection = undefined
  closing?.close()
  leavePage.abort()
  closeViewer()
  for (const id of ['listing', 'database', 'user']) byId(id).replaceChildren()
  showProblem(byId('login-problem'), error)
  byId('app').hidden = true
  loginForm.hidden = false
  loginForm.database.value = database()
  loginForm.password.focus()
}

/** @param {unknown} [error] */
function askToLogIn(error) {
  leave(error)
  endToken().catch(() => {}) // the form already says what is wrong
}

async function logOut() {
  forget()
  const ended = endToken()
  sessionStorage.clear()
  loginForm.reset()
  leave()
  try {
    await ended
  } catch {
    showProblem(byId('login-problem'), new Error('the server has not confirmed the logout, so the token may last until it expires'))
  }
}

async function enter() {
  const [rows, tables] = await Promise.all([listAll('databases'), list('tables')])
  const { login, role } = rows[0]
  if (login !== sessionStorage.getItem('login')) forget()
  sessionStorage.setItem('login', login)
  databases.replaceChildren(...rows.map(({ name }) => element('option', { value: name, selected: name === database() }, name)))
  byId('user').textContent = role
  byId('log-out').hidden = !token()
  connection?.close()
  connection = connect({ onStatus })
  onStatus('connecting')
  attach(connection)
  suggest(tables.rows)
  loginForm.hidden = true
  loginForm.password.value = ''
  byId('app').hidden = false
  showPage()
  byId('sql').focus()
}

/** @param {import('../eddy.js').Status} status @param {unknown} [cause] */
function onStatus(status, cause) {
  const name = status === 'open' ? 'connected' : 'connecting'
  Object.assign(byId('connection'), { className: `state ${name}`, textContent: name })
  if (status === 'connecting') showDisconnected()
  if (status === 'closed' && cause && connection) askToLogIn(cause)
}

function showPage() {
  const name = location.hash.slice(1)
  const page = Object.hasOwn(listings, name) ? name : 'query'
  for (const link of document.querySelectorAll('a')) link.ariaCurrent = link.hash === `#${page}` ? 'page' : null
  byId('query').hidden = page !== 'query'
  byId('listing').hidden = page === 'query'
  leavePage.abort()
  leavePage = new AbortController()
  if (page !== 'query' && connection) showListing(page, leavePage.signal, askToLogIn)
}

loginForm.onsubmit = async (event) => {
  event.preventDefault()
  try {
    sessionStorage.setItem('database', loginForm.database.value)
    await logIn(loginForm.user.value, loginForm.password.value)
    await enter()
  } catch (error) {
    askToLogIn(error)
  }
}
databases.onchange = () => {
  sessionStorage.setItem('database', databases.value)
  enter().catch(askToLogIn)
}
byId('log-out').onclick = logOut
addEventListener('hashchange', showPage)
enter().catch((error) => askToLogIn(isLoginError(error) ? undefined : error))
