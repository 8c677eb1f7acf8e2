import assert from 'node:assert/strict'
import { Kysely, Migrator, NO_MIGRATIONS, PostgresDialect, sql } from 'kysely'
import { jsonArrayFrom } from 'kysely/helpers/postgres'
import pg from 'pg'
import { live, target } from './check.js'

const db = new Kysely({ dialect: new PostgresDialect({ pool: new pg.Pool({ connectionString: process.env.DATABASE_URL }) }) })
const migrations = {
  '1_create': {
    async up({ schema }) {
      await schema.createType('binding').asEnum(['paper', 'cloth']).execute()
      await schema.createTable('authors')
        .addColumn('id', 'integer', column => column.primaryKey().generatedAlwaysAsIdentity())
        .addColumn('name', 'varchar(100)', column => column.notNull().unique())
        .execute()
      await schema.createTable('books')
        .addColumn('id', 'serial', column => column.primaryKey())
        .addColumn('author_id', 'integer', column => column.references('authors.id').onDelete('cascade'))
        .addColumn('name', 'text', column => column.notNull())
        .addColumn('price', 'numeric(8, 2)', column => column.check(sql`price >= 0`))
        .addColumn('binding', sql`binding`, column => column.defaultTo('paper'))
        .addColumn('details', 'jsonb')
        .execute()
    },
    async down({ schema }) {
      await schema.dropTable('books').execute()
      await schema.dropTable('authors').execute()
      await schema.dropType('binding').execute()
    },
  },
  '2_revise': {
    async up(db) {
      await db.schema.alterTable('books').renameColumn('name', 'title').execute()
      await db.schema.createIndex('books_details').on('books').using('gin').column('details').execute()
      const totals = db.selectFrom('books').select(['author_id', db.fn.sum('price').as('total')]).groupBy('author_id')
      await db.schema.createView('totals').materialized().as(totals).execute()
      await db.schema.createIndex('totals_author').unique().on('totals').column('author_id').execute()
    },
    async down({ schema }) {
      await schema.dropView('totals').materialized().execute()
      await schema.alterTable('books').renameColumn('title', 'name').execute()
    },
  },
}
const migrator = new Migrator({ db, provider: { getMigrations: async () => migrations } })
for (const version of ['2_revise', NO_MIGRATIONS, '2_revise']) {
  const { error, results } = await migrator.migrateTo(version)
  assert.ifError(error)
  assert.equal(results.length, 2)
}

const tables = await db.introspection.getTables()
assert.deepEqual(tables.map(table => `${table.schema}.${table.name}`), ['public.authors', 'public.books'])
assert.deepEqual(
  tables[1].columns.map(column => [column.name, column.dataType, column.isNullable, column.isAutoIncrementing]),
  [['id', 'int4', false, true], ['author_id', 'int4', true, false], ['title', 'text', false, false],
    ['price', 'numeric', true, false], ['binding', 'binding', true, false], ['details', 'jsonb', true, false]],
)

await db.transaction().setIsolationLevel('serializable').execute(async tx => {
  const { id } = await tx.insertInto('authors').values({ name: "Jane O'Austen" })
    .onConflict(conflict => conflict.column('name').doNothing()).returning('id').executeTakeFirstOrThrow()
  await tx.insertInto('books')
    .values([{ author_id: id, title: 'Emma', price: 7.5, details: { pages: 474 } }, { author_id: id, title: 'Persuasion', price: 11 }]).execute()
})
await assert.rejects(db.insertInto('authors').values({ name: "Jane O'Austen" }).execute(), { code: '23505', constraint: 'authors_name_key' })
await db.mergeInto('books').using('authors', 'authors.id', 'books.author_id')
  .whenMatchedAnd('price', '>', 10).thenUpdateSet(eb => ({ price: eb('price', '+', 1) })).execute()
assert.deepEqual(
  await db.selectFrom('authors').select(eb => [
    'name',
    jsonArrayFrom(eb.selectFrom('books').select(['title', 'binding']).whereRef('author_id', '=', 'authors.id').where('details', '?', 'pages')).as('books'),
  ]).execute(),
  [{ name: "Jane O'Austen", books: [{ title: 'Emma', binding: 'paper' }] }],
)
await db.schema.refreshMaterializedView('totals').concurrently().execute()
assert.deepEqual(await db.selectFrom('totals').select('total').execute(), [{ total: '19.50' }])

if (target !== 'postgres') {
  const query = async (parts, ...values) => (await sql(parts, ...values).execute(db)).rows
  const cheap = db.selectFrom('books').select('title').where('price', '<', 10)
  const [{ subscription_id }] = await query`SUBSCRIBE ${cheap}`
  await live(query, subscription_id, (title, price) => db.insertInto('books').values({ title, price }).execute())
}
await db.destroy()
console.log('ok')
