import assert from 'node:assert/strict'
import postgres from 'postgres'
import { live, schema, target } from './check.js'

const sql = postgres(process.env.DATABASE_URL, target === 'pgbouncer' ? { prepare: false } : {})

await sql.unsafe(schema)
const [author] = await sql`INSERT INTO authors (name) VALUES (${"Jane O'Austen"}) RETURNING id`
const book = {
  author_id: author.id, title: 'Emma', price: '7.50', binding: 'cloth', tags: ['a,b', 'é'], details: { pages: 474 },
  cover: Buffer.from([0, 255]), added: new Date('2024-02-29T12:30:00.123Z'),
}
await sql`INSERT INTO books ${sql(book)}`
const find = async () => [...await sql`SELECT * FROM books WHERE title IN ${sql(['Emma', 'x'])}`]
assert.deepEqual(await find(), [{ id: '1', ...book }])
await sql`ALTER TABLE books ADD COLUMN in_print boolean NOT NULL DEFAULT true`
assert.deepEqual(await find(), [{ id: '1', ...book, in_print: true }])

await sql.begin(async sql => {
  await Promise.all([['Persuasion', 12], ['Lady Susan', 20]].map(([title, price]) => sql`INSERT INTO books ${sql({ title, price })}`))
  await assert.rejects(sql.savepoint(async sql => {
    await sql`DELETE FROM books`
    await sql`INSERT INTO authors (name) VALUES (${"Jane O'Austen"})`
  }), { code: '23505', constraint_name: 'authors_name_key' })
})
const pages = []
for await (const rows of sql`SELECT title FROM books ORDER BY price`.cursor(2)) {
  pages.push(rows.map(row => row.title))
}
assert.deepEqual(pages, [['Emma', 'Persuasion'], ['Lady Susan']])

const columns = await sql`
  SELECT format_type(atttypid, atttypmod) AS type FROM pg_attribute WHERE attrelid = ${'authors'}::regclass AND attnum > 0 ORDER BY attnum`
assert.deepEqual(columns.map(column => column.type), ['integer', 'character varying(100)'])

if (target !== 'postgres') {
  const [{ subscription_id }] = await sql`SUBSCRIBE (name = ${'cheap'}) SELECT title FROM books WHERE price < ${10}`
  await live(sql, subscription_id, (title, price) => sql`INSERT INTO books ${sql({ title, price })}`)
}
await sql.end()
console.log('ok')
