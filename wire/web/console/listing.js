// Shows one of the listings, a page at a time, and keeps it fresh.

import { isLoginError, list } from './api.js'
import { byId, element, showProblem } from './dom.js'
import { listings } from './listings.js'
import { Pager } from './pager.js'

const REFRESH_MS = 2000

/**
 * @param {string} name
 * @param {AbortSignal} left Ends the refreshing.
 * @param {(error: unknown) => void} onLoginError
 */
export async function showListing(name, left, onLoginError) {
  const listing = listings[name]
  const problem = element('div', { className: 'problem', role: 'alert', hidden: true })
  const content = element('div', { className: 'scrolls' })
  const pager = new Pager(() => refresh().then(() => scrollTo({ top: 0 })))
  const card = element('div', { className: 'card', hidden: true }, content, pager.element)
  byId('listing').replaceChildren(element('hgroup', {}, element('h2', {}, listing.title), element('p', {}, listing.about)), problem, card)

  let shown = ''
  async function refresh() {
    const offset = pager.start
    try {
      const { rows, total } = await list(name, { offset: `${offset}` })
      if (offset !== pager.start) return // the page has been turned meanwhile
      pager.update(rows.length ? total : offset)
      if (offset !== pager.start) return await refresh() // its rows are gone
      showProblem(problem)
      card.hidden = false
      if (shown === JSON.stringify(rows)) return // which keeps a selection, and the focus
      shown = JSON.stringify(rows)
      content.replaceChildren(rows.length ? tableOf(listing, rows) : invitation(listing))
    } catch (error) {
      card.hidden = true // its states may no longer be true
      if (isLoginError(error) && !left.aborted) onLoginError(error)
      else showProblem(problem, /** @type {Error} */ (error))
    }
  }

  while (!left.aborted) {
    if (!document.hidden) await refresh()
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS))
  }
}

/** @param {import('./listings.js').Listing} listing */
function invitation({ title, example }) {
  return element('div', { className: 'empty' },
    element('h2', {}, `No ${title.toLowerCase()} yet`), element('p', {}, 'Make one from psql or any driver:'), element('pre', {}, example))
}

/** @param {import('./listings.js').Listing} listing @param {any[]} rows */
function tableOf({ fields }, rows) {
  const head = element('tr', {}, ...fields.map(([name, , className = '']) => element('th', { className }, name)))
  const body = rows.map((row) => element('tr', {}, ...fields.map(([name, cell, className = '']) => {
    const td = element('td', { className }, ...[cell(row)].flat())
    td.dataset.label = name // for a narrow page, which has no heading row
    return td
  })))
  return element('table', {}, element('thead', {}, head), element('tbody', {}, ...body))
}
