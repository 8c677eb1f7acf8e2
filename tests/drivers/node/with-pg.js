import assert from 'node:assert/strict'
import pg from 'pg'
import { live, schema, target } from './check.js'

const pool = new pg.Pool()
const query = async (parts, ...values) => (await pool.query(parts.reduce((sql, part, n) => `${sql}$${n}${part}`), values)).rows

await pool.query(schema)
const [author] = await query`INSERT INTO authors (name) VALUES (${"Jane O'Austen"}) RETURNING id`
const book = {
  author_id: author.id, title: 'Emma', price: '7.50', binding: 'cloth', tags: ['a,b', 'é'], details: { pages: 474 },
  cover: Buffer.from([0, 255]), added: new Date('2024-02-29T12:30:00.123Z'),
}
await pool.query(`INSERT INTO books (${Object.keys(book)}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, Object.values(book))
await query`ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true`
assert.deepEqual(await query`SELECT * FROM books WHERE title = ANY(${['Emma', 'x']})`, [{ id: '1', ...book, in_print: true }])

const client = await pool.connect()
await client.query('BEGIN')
await client.query('INSERT INTO books (title, price) VALUES ($1, $2)', ['Persuasion', 12])
await client.query('SAVEPOINT s')
assert.equal((await client.query('DELETE FROM books')).rowCount, 2)
await assert.rejects(client.query('INSERT INTO authors (name) VALUES ($1)', ["Jane O'Austen"]), { code: '23505', constraint: 'authors_name_key' })
await client.query('ROLLBACK TO s')
await client.query('COMMIT')
client.release()
assert.deepEqual(await query`SELECT title FROM books ORDER BY price LIMIT ${5}`, [{ title: 'Emma' }, { title: 'Persuasion' }])

assert.deepEqual(
  await query`SELECT pg_get_constraintdef(oid) AS definition FROM pg_constraint WHERE conrelid = ${'books'}::regclass AND contype = 'f'`,
  [{ definition: 'FOREIGN KEY (author_id) REFERENCES authors(id) ON DELETE CASCADE' }],
)

if (target !== 'postgres') {
  const [{ subscription_id }] = await query`SUBSCRIBE (name = ${'cheap'}) SELECT title FROM books WHERE price < ${10}`
  await live(query, subscription_id, (title, price) => query`INSERT INTO books (title, price) VALUES (${title}, ${price})`)
}
await pool.end()
console.log('ok')
