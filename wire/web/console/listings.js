// What the listings of tables, subscriptions, tasks and sinks show. Their queries are in listings.go.

import { list } from './api.js'
import { element } from './dom.js'
import { watchTable } from './query.js'
import { excerpt, openViewer } from './viewer.js'

/** @typedef {import('./dom.js').Content} Content */
/** @typedef {[title: string, cell: (row: any) => Content | Content[], className?: string]} Field */
/** @typedef {{title: string, about: string, example: string, fields: Field[]}} Listing */

const number = (/** @type {number | null} */ n) => n?.toLocaleString('en') ?? '–'
const code = (/** @type {string} */ title, /** @type {string} */ text) => excerpt(text, () => openViewer(title, text))
const aside = (/** @type {string | null} */ text, className = '') => (text ? [element('small', { className, title: text }, text)] : [])
const state = (/** @type {string} */ name) => element('span', { className: `state ${name}` }, name)

/**
 * Is code for a text that its listing may have cut short.
 * @param {string} listing
 * @param {string} key
 * @param {string} text
 */
function fetchedCode(listing, key, text) {
  return excerpt(text, async () => {
    const title = `${listings[listing].title}: ${key}`
    try {
      const { rows } = await list(listing, { key })
      openViewer(title, rows[0]?.text ?? 'It no longer exists.')
    } catch (error) {
      openViewer(title, `It cannot be read: ${/** @type {Error} */ (error).message}`)
    }
  })
}

/** @param {{paused: boolean, finished: boolean, last_error: string | null}} task */
function taskState({ paused, finished, last_error }) {
  if (paused) return 'paused'
  if (finished) return last_error ? 'failed' : 'finished'
  return last_error ? 'failing' : 'active'
}

/** @param {number} n @param {number} step @param {string[]} units */
function scaled(n, step, units) {
  const power = Math.min(units.length - 1, Math.floor(Math.log(Math.max(n, 1)) / Math.log(step)))
  return `${(n / step ** power).toLocaleString('en', { maximumFractionDigits: Math.min(power, 1) })} ${units[power]}`
}

/** Leaves out today's date. @param {string | null} timestamp */
function time(timestamp) {
  if (!timestamp) return '–'
  const at = new Date(timestamp)
  const dateStyle = at.toDateString() === new Date().toDateString() ? undefined : 'medium'
  return at.toLocaleString(undefined, { dateStyle, timeStyle: 'medium' })
}

/** @param {{run: number, started_at: string, error: string | null}[] | null} runs */
function history(runs) {
  const ticks = (runs ?? []).map(({ run, started_at, error }) => {
    const title = `Run ${run}, ${time(started_at)}: ${error ?? 'succeeded'}`
    return element('i', { className: error ? 'failed' : '', title, role: 'img', ariaLabel: title })
  })
  return ticks.length ? element('span', { className: 'runs' }, ...ticks) : '–'
}

/** @type {Record<string, Listing>} */
export const listings = {
  tables: {
    title: 'Tables',
    about: 'The tables and views that you may read. Choose one to watch it.',
    example: 'CREATE TABLE orders (id int PRIMARY KEY, status text, total numeric);',
    fields: [
      ['Name', (t) => element('button', { className: 'link', onclick: () => watchTable(t) }, t.name)],
      ['Columns', (t) => code(t.name, t.columns ?? ''), 'wide'],
      ['Owner', (t) => t.owner],
      ['Rows', (t) => (t.is_view ? 'view' : number(t.rows)), 'number'],
    ],
  },
  subscriptions: {
    title: 'Subscriptions',
    about: 'Those furthest behind come first. One with a negative id belongs to an HTTP connection.',
    example: "SUBSCRIBE SELECT * FROM orders WHERE status = 'pending';",
    fields: [
      ['Id', (s) => [`${s.id}`, ...aside(s.name)]],
      ['Query', (s) => [fetchedCode('subscriptions', `${s.id}`, s.query), ...aside(s.last_error, 'error')], 'wide'],
      ['State', (s) => state(s.last_error ? 'failing' : s.seq === null ? 'dormant' : 'live')],
      ['Mode', (s) => s.mode ?? '–'],
      ['Owner', (s) => s.owner],
      ['Lag', (s) => (s.lag_ms === null ? '–' : scaled(s.lag_ms, 1000, ['ms', 's'])), 'number'],
      ['Pending', (s) => number(s.pending), 'number'],
      ['Memory', (s) => (s.bytes === null ? '–' : scaled(s.bytes, 1024, ['B', 'KiB', 'MiB', 'GiB'])), 'number'],
    ],
  },
  tasks: {
    title: 'Tasks',
    about: 'SQL that runs at set times, or when a table changes.',
    example: "SCHEDULE 'tidy' EVERY 1 HOUR AS $$DELETE FROM orders WHERE status = 'shipped'$$;",
    fields: [
      ['Name', (t) => [t.name, ...aside(t.schedule)]],
      ['SQL', (t) => [fetchedCode('tasks', t.name, t.sql), ...aside(t.last_error, 'error')], 'wide'],
      ['State', (t) => state(taskState(t))],
      ['Recent runs', (t) => history(t.runs)],
      ['Last run', (t) => time(t.last_run)],
      ['Next run', (t) => time(t.next_run)],
      ['Runs', (t) => number(t.run_count), 'number'],
    ],
  },
  sinks: {
    title: 'Sinks',
    about: 'Change events that are pushed to a webhook or to standard output.',
    example: "CREATE SINK audit FOR orders TO 'https://app.example/changes';",
    fields: [
      ['Name', (s) => s.name],
      ['Endpoint', (s) => [code(s.name, s.endpoint), ...aside(s.last_error, 'error')], 'wide'],
      ['State', (s) => state(s.paused ? 'paused' : s.last_error ? 'failing' : 'active')],
      ['Last commit sent', (s) => `${s.delivered_index || '–'}`, 'number'],
      ['Pending', (s) => number(s.pending), 'number'],
      ['Dropped', (s) => number(s.dropped), 'number'],
    ],
  },
}
