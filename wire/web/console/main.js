// Logs in, and switches between the pages.

import { Eddy, EddyError } from '../eddy.js'
import { byId, element, showProblem } from './dom.js'
import { listings, tableOf } from './listings.js'
import { attach, suggest } from './query.js'

const REFRESH_MS = 2000

/** @type {HTMLFormElement} */
const loginForm = byId('login')
/** @type {HTMLSelectElement} */
const databases = byId('database')
/** @type {Eddy | undefined} */
let connection
/** Ends the refreshing of the page on show. */
let leavePage = new AbortController()

const database = () => sessionStorage.getItem('database') ?? 'postgres'
const token = () => sessionStorage.getItem('token') ?? undefined
const isLoginError = (/** @type {unknown} */ error) => error instanceof EddyError && error.code.startsWith('28')

/** @param {string} path @param {RequestInit} init */
async function request(path, init) {
  const response = await fetch(path, init).catch(() => Promise.reject(new Error('the server cannot be reached')))
  const body = await response.json()
  if (body.error) throw new EddyError(body.error)
  return body
}

/** @param {string} name @returns {Promise<{rows: any[], total: number}>} */
function list(name) {
  const query = new URLSearchParams({ database: database() })
  return request(`console/listings/${name}?${query}`, { headers: token() ? { Authorization: `Bearer ${token()}` } : {} })
}

/** @param {any} [error] */
function askToLogIn(error) {
  connection?.close()
  connection = undefined
  leavePage.abort()
  sessionStorage.removeItem('token')
  showProblem(byId('login-problem'), error)
  byId('app').hidden = true
  loginForm.hidden = false
  loginForm.database.value = database()
  loginForm.password.focus()
}

async function enter() {
  const [{ rows }, tables] = await Promise.all([list('databases'), list('tables')])
  databases.replaceChildren(...rows.map(({ name }) => element('option', { value: name, selected: name === database() }, name)))
  byId('user').textContent = rows[0].role
  byId('log-out').hidden = !token()
  connection?.close()
  connection = new Eddy(new URL('.', location.href), { database: database(), credentials: { token: token() }, onStatus })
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
  if (status === 'closed' && cause) askToLogIn(cause)
}

function showPage() {
  const name = location.hash.slice(1)
  const page = Object.hasOwn(listings, name) ? name : 'query'
  for (const link of document.querySelectorAll('a')) link.ariaCurrent = link.hash === `#${page}` ? 'page' : null
  byId('query').hidden = page !== 'query'
  byId('listing').hidden = page === 'query'
  leavePage.abort()
  leavePage = new AbortController()
  if (page !== 'query' && connection) keepListing(page, leavePage.signal)
}

/** @param {string} name @param {AbortSignal} left */
async function keepListing(name, left) {
  const listing = listings[name]
  const problem = element('div', { className: 'problem', role: 'alert', hidden: true }), content = element('div')
  byId('listing').replaceChildren(element('hgroup', {}, element('h2', {}, listing.title), element('p', {}, listing.about)), problem, content)
  for (let shown = ''; !left.aborted; await new Promise((resolve) => setTimeout(resolve, REFRESH_MS))) {
    if (document.hidden) continue
    try {
      const data = await list(name)
      showProblem(problem)
      if (shown === JSON.stringify(data)) continue // which keeps a selection, and the focus
      shown = JSON.stringify(data)
      const { scrollLeft = 0 } = content.firstElementChild ?? {}
      content.replaceChildren(tableOf(listing, data))
      content.firstElementChild?.scrollTo({ left: scrollLeft })
    } catch (error) {
      if (isLoginError(error) && !left.aborted) askToLogIn(error)
      else showProblem(problem, /** @type {Error} */ (error))
    }
  }
}

loginForm.onsubmit = async (event) => {
  event.preventDefault()
  try {
    const body = JSON.stringify({ user: loginForm.user.value, password: loginForm.password.value })
    sessionStorage.setItem('database', loginForm.database.value)
    sessionStorage.setItem('token', (await request('v1/login', { method: 'POST', body })).token)
    await enter()
  } catch (error) {
    askToLogIn(error)
  }
}
databases.onchange = () => {
  sessionStorage.setItem('database', databases.value)
  enter().catch(askToLogIn)
}
byId('log-out').onclick = () => {
  sessionStorage.clear()
  location.reload()
}
addEventListener('hashchange', showPage)
enter().catch((error) => askToLogIn(isLoginError(error) ? undefined : error))
