// The page on which one query is typed and watched.

import { Chart } from './chart.js'
import { byId, count, element, showProblem } from './dom.js'
import { Grid } from './grid.js'
import { orderOf } from './order.js'

/** The least time between two drawings. */
const FRAME_MS = 100
const MAX_SUGGESTIONS = 6

/** @type {HTMLTextAreaElement} */
const input = byId('sql')
/** @type {import('../eddy.js').Eddy} */
let connection
/** Ends the subscription, if there is one, and leaves its last result on show. */
let stop = () => {}

/** Starts afresh on a connection. @param {import('../eddy.js').Eddy} eddy */
export function attach(eddy) {
  stop()
  connection = eddy
  showProblem(byId('query-problem'))
  byId('result').hidden = true
  byId('welcome').hidden = false
  byId('summary').replaceChildren()
}

/** @typedef {{name: string, key: string[] | null}} Table Its names are as SQL writes them. */

/** Watches the rows with the highest keys, which as a rule are the newest. @param {Table} table */
export function watchTable({ name, key }) {
  const order = key ? ` ORDER BY ${key.map((column) => `${column} DESC`).join(', ')}` : ''
  watch(`SELECT * FROM ${name}${order} LIMIT 100`)
}

/** @param {Table[]} tables */
export function suggest(tables) {
  const chip = (/** @type {Table} */ table) => element('button', { onclick: () => watchTable(table) }, table.name)
  byId('suggestions').replaceChildren(...tables.slice(0, MAX_SUGGESTIONS).map(chip))
}

/** @param {string} sql */
function watch(sql) {
  if (!sql.trim()) return
  attach(connection)
  input.value = sql
  sessionStorage.setItem('sql', sql)
  location.hash = 'query'
  byId('welcome').hidden = true
  byId('stop').hidden = false
  byId('summary').replaceChildren('Running…')

  /** @type {{grid: Grid, chart: Chart} | undefined} */
  let view
  let layout = '', seq = 0, timer = 0, state = 'live'
  const redraw = () => {
    timer ||= setTimeout(draw, FRAME_MS)
  }
  function draw() {
    clearTimeout(timer)
    timer = 0
    if (!view) return byId('summary').replaceChildren()
    const { rows, fading } = view.grid.draw()
    const moving = view.chart.draw(rows) && state !== 'stopped'
    byId('result').hidden = false
    byId('summary').replaceChildren(element('span', { className: `state ${state}` }, state), `${count(rows.length, 'row')} as of commit ${seq}`)
    if (fading || moving) redraw()
  }
  const subscription = connection.query(sql, {
    format: 'arrays',
    /** @param {import('../eddy.js').Result<unknown[]>} result */
    onResult(result) {
      const { columns, rows } = result
      if (result.reset && JSON.stringify(columns) !== layout) {
        layout = JSON.stringify(columns)
        view = { grid: new Grid(byId('grid'), columns, orderOf(sql, columns, rows), redraw), chart: new Chart(byId('chart'), columns, redraw) }
      }
      view?.grid.apply(result)
      view?.chart.record(rows)
      seq = result.seq
      state = 'live'
      showProblem(byId('query-problem'))
      redraw()
    },
    onError(error) {
      showProblem(byId('query-problem'), error)
      if (error.position) pointAt(sql, error.position)
      state = 'failing'
      if (subscription.closed) stop()
      else draw()
    },
  })
  stop = () => {
    subscription.close()
    byId('stop').hidden = true
    state = 'stopped'
    draw()
    clearTimeout(timer)
    timer = 0
    stop = () => {}
  }
}

/** Selects the word at which an error is. @param {string} sql @param {number} position In characters, from 1. */
function pointAt(sql, position) {
  const start = [...sql].slice(0, position - 1).join('').length
  input.focus()
  input.setSelectionRange(start, start + (/^(\w+|.)/u.exec(sql.slice(start))?.[0].length ?? 0))
}

input.value = sessionStorage.getItem('sql') ?? ''
input.onkeydown = (event) => {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) watch(input.value)
}
byId('editor').onsubmit = (event) => {
  event.preventDefault()
  watch(input.value)
}
byId('stop').onclick = () => stop()
