import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { arrayContains, lt, relations, sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import { bigserial, boolean, check, index, integer, jsonb, numeric, pgEnum, pgTable, text, timestamp, varchar } from 'drizzle-orm/pg-core'
import { live, target } from './check.js'

const { pushSchema } = createRequire(import.meta.url)('drizzle-kit/api')

const binding = pgEnum('binding', ['paper', 'cloth'])
const authors = pgTable('authors', {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  name: varchar({ length: 100 }).notNull().unique(),
})
const booksWith = columns => pgTable('books', {
  id: bigserial({ mode: 'number' }).primaryKey(),
  authorId: integer('author_id').references(() => authors.id, { onDelete: 'cascade' }),
  title: text().notNull(),
  price: numeric({ precision: 8, scale: 2 }).notNull(),
  binding: binding().notNull().default('paper'),
  tags: text().array(),
  details: jsonb(),
  added: timestamp({ withTimezone: true }),
  ...columns,
}, table => [index('books_by_price').on(table.price), check('not_negative', sql`${table.price} >= 0`)])
const books = booksWith({ inPrint: boolean('in_print').notNull().default(true) })
const schema = {
  binding, authors, books,
  ofAuthors: relations(authors, ({ many }) => ({ books: many(books) })),
  ofBooks: relations(books, ({ one }) => ({ author: one(authors, { fields: [books.authorId], references: [authors.id] }) })),
}
const db = drizzle(process.env.DATABASE_URL, { schema })

// A push reads the catalogs, and gives the statements that would make them match.
await (await pushSchema({ ...schema, books: booksWith({}) }, db)).apply()
const revision = await pushSchema(schema, db)
assert.deepEqual(revision.statementsToExecute, ['ALTER TABLE "books" ADD COLUMN "in_print" boolean DEFAULT true NOT NULL;'])
await revision.apply()
assert.deepEqual((await pushSchema(schema, db)).statementsToExecute, [])

const book = { title: 'Emma', price: '7.50', tags: ['a,b', 'é'], details: { pages: 474 }, added: new Date('2024-02-29T12:30:00.123Z') }
await db.transaction(async tx => {
  const [{ id }] = await tx.insert(authors).values({ name: "Jane O'Austen" }).returning()
  await tx.insert(books).values([{ ...book, authorId: id }, { title: 'Persuasion', price: '12', authorId: id }])
  await assert.rejects(tx.transaction(async nested => {
    await nested.delete(books)
    await nested.insert(authors).values({ name: "Jane O'Austen" })
  }), error => error.cause.constraint === 'authors_name_unique')
}, { isolationLevel: 'serializable' })
assert.deepEqual(
  await db.select().from(books).where(arrayContains(books.tags, ['é'])),
  [{ id: 1, authorId: 1, binding: 'paper', inPrint: true, ...book }],
)
assert.deepEqual(
  await db.query.authors.findMany({ with: { books: { columns: { title: true }, orderBy: books.price } } }),
  [{ id: 1, name: "Jane O'Austen", books: [{ title: 'Emma' }, { title: 'Persuasion' }] }],
)

if (target !== 'postgres') {
  const query = async (parts, ...values) => (await db.execute(sql(parts, ...values))).rows
  const cheap = db.select({ title: books.title }).from(books).where(lt(books.price, 10))
  const [{ subscription_id }] = await query`SUBSCRIBE ${cheap}`
  await live(query, subscription_id, (title, price) => db.insert(books).values({ title, price }))
}
await db.$client.end()
console.log('ok')
