import assert from 'node:assert/strict'
import Knex from 'knex'
import { live, target } from './check.js'

const migrations = {
  create: {
    up: knex => knex.schema
      .createTable('authors', table => {
        table.increments()
        table.string('name', 100).notNullable().unique().comment('as on the cover')
      })
      .createTable('books', table => {
        table.bigIncrements()
        table.integer('author_id').references('authors.id').onDelete('CASCADE')
        table.text('name').notNullable()
        table.decimal('price', 8, 2).notNullable().index()
        table.enu('binding', ['paper', 'cloth']).defaultTo('paper')
        table.specificType('tags', 'text[]')
        table.jsonb('details')
        table.timestamp('added')
      }),
    down: knex => knex.schema.dropTable('books').dropTable('authors'),
  },
  revise: {
    up: knex => knex.schema
      .alterTable('authors', table => table.string('name', 200).notNullable().alter())
      .alterTable('books', table => {
        table.renameColumn('name', 'title')
        table.boolean('in_print').notNullable().defaultTo(true)
      }),
    down: knex => knex.schema.alterTable('books', table => table.dropColumn('in_print').renameColumn('title', 'name')),
  },
}
const migrationSource = { getMigrations: async () => Object.keys(migrations), getMigrationName: name => name, getMigration: name => migrations[name] }
const knex = Knex({ client: 'pg', connection: process.env.DATABASE_URL, migrations: { migrationSource } })

await knex.migrate.latest()
await knex.migrate.rollback()
assert.equal(await knex.schema.hasTable('books'), false)
assert.deepEqual(await knex.migrate.latest(), [1, ['create', 'revise']])

const book = { title: 'Emma', price: '7.50', tags: ['a,b', 'é'], details: { pages: 474 }, added: new Date('2024-02-29T12:30:00.123Z') }
await knex.transaction(async tx => {
  const [{ id }] = await tx('authors').insert({ name: "Jane O'Austen" }).onConflict('name').merge().returning('id')
  await tx('books').insert([{ ...book, author_id: id }, { title: 'Persuasion', price: 12, author_id: id }])
  await assert.rejects(tx.transaction(async nested => {
    await nested('books').delete()
    await nested('authors').insert({ name: "Jane O'Austen" })
  }), { code: '23505', constraint: 'authors_name_unique' })
})
assert.deepEqual(await knex('books').select(Object.keys(book)).whereJsonSupersetOf('details', { pages: 474 }), [book])
assert.deepEqual(
  await knex('authors').join('books', 'authors.id', 'author_id').groupBy('authors.id').select('name').sum('price'),
  [{ name: "Jane O'Austen", sum: '19.50' }],
)

assert.equal(await knex.schema.hasColumn('books', 'in_print'), true)
assert.deepEqual(await knex('authors').columnInfo(), {
  id: { type: 'integer', maxLength: null, nullable: false, defaultValue: "nextval('authors_id_seq'::regclass)" },
  name: { type: 'character varying', maxLength: 200, nullable: false, defaultValue: null },
})

if (target !== 'postgres') {
  const query = async (parts, ...values) => (await knex.raw(parts.join('?'), values)).rows
  const cheap = knex('books').select('title').where('price', '<', 10)
  const [{ subscription_id }] = await query`SUBSCRIBE ${cheap}`
  await live(query, subscription_id, (title, price) => knex('books').insert({ title, price }))
}
await knex.destroy()
console.log('ok')
