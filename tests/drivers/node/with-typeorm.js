import assert from 'node:assert/strict'
import { ArrayContains, DataSource, EntitySchema, ILike } from 'typeorm'
import { live, target } from './check.js'

// The first version of the schema, or with `revised` the second.
function entities(revised) {
  const Author = new EntitySchema({
    name: 'Author',
    tableName: 'authors',
    columns: {
      id: { type: 'uuid', primary: true, generated: 'uuid' },
      name: { type: 'citext', unique: true, comment: 'as on the cover' },
      links: { type: 'hstore', hstoreType: 'object', nullable: true },
      created: { type: 'timestamptz', createDate: true },
    },
    relations: { books: { type: 'one-to-many', target: 'Book', inverseSide: 'author', cascade: true } },
  })
  const Book = new EntitySchema({
    name: 'Book',
    tableName: 'books',
    columns: {
      id: { type: 'int', primary: true, generated: 'increment' },
      title: { type: 'varchar', length: 100 },
      price: { type: 'numeric', precision: revised ? 10 : 8, scale: 2 },
      binding: { type: 'enum', enum: revised ? ['paper', 'cloth', 'leather'] : ['paper', 'cloth'], nullable: true },
      tags: { type: 'text', array: true, default: [] },
      details: { type: 'jsonb', nullable: true },
      slug: { type: 'text', generatedType: 'STORED', asExpression: 'lower(title)' },
      version: { type: 'int', version: true, default: 1 },
      ...revised && { deleted: { type: 'timestamptz', deleteDate: true, nullable: true } },
    },
    relations: { author: { type: 'many-to-one', target: 'Author', inverseSide: 'books', onDelete: 'CASCADE' } },
    indices: [{ columns: ['price'], where: 'price < 10' }],
    checks: [{ expression: 'price >= 0' }],
  })
  const Total = new EntitySchema({
    name: 'Total',
    tableName: 'totals',
    type: 'view',
    expression: 'SELECT count(*)::int AS books FROM books',
    columns: { books: { type: 'int' } },
  })
  return [Author, Book, Total]
}
const open = revised => new DataSource({ type: 'postgres', url: process.env.DATABASE_URL, entities: entities(revised) }).initialize()
const pending = source => source.driver.createSchemaBuilder().log()

const first = await open(false)
await first.synchronize()
assert.deepEqual((await pending(first)).upQueries, [])
await first.destroy()

// What migration:generate writes, run up, down and up again.
const source = await open(true)
const { upQueries, downQueries } = await pending(source)
const run = queries => async runner => {
  for (const { query, parameters } of queries) {
    await runner.query(query, parameters)
  }
}
source.migrations.push({ name: 'Revise1700000000000', up: run(upQueries), down: run(downQueries.toReversed()) })
await source.runMigrations()
await source.undoLastMigration()
assert.equal((await source.runMigrations()).length, 1)
assert.deepEqual((await pending(source)).upQueries, [])

const books = source.getRepository('Book')
const emma = { title: 'Emma', price: '7.50', binding: 'leather', tags: ['a,b', 'é'], details: { pages: 474 } }
await source.transaction('SERIALIZABLE', async manager => {
  await manager.save('Author', { name: "Jane O'Austen", links: { site: 'a "b"' }, books: [{ ...emma }, { title: 'Persuasion', price: 12 }] })
  await assert.rejects(manager.transaction(async nested => {
    await nested.softDelete('Book', { title: 'Emma' })
    await nested.insert('Author', { name: "JANE O'AUSTEN" })
  }), { code: '23505' })
})
const [[found], count] = await books.findAndCount({
  where: { tags: ArrayContains(['é']), author: { name: ILike('jane%') } }, relations: { author: true }, order: { price: 'ASC' }, take: 1,
})
assert.deepEqual(found, { ...found, ...emma, slug: 'emma', deleted: null })
assert.deepEqual([count, found.author.links], [1, { site: 'a "b"' }])
await source.manager.upsert('Author', { name: 'Anon' }, ['name'])
await books.increment({ id: 2 }, 'price', 1)
await source.transaction(async manager => {
  assert.equal((await manager.findOne('Book', { where: { id: 2 }, lock: { mode: 'pessimistic_write' } })).price, '13.00')
})
assert.deepEqual(await source.manager.find('Total'), [{ books: 2 }])

if (target !== 'postgres') {
  const [sql, parameters] = books.createQueryBuilder().select('title').where('price < :limit', { limit: 10 }).getQueryAndParameters()
  const [{ subscription_id }] = await source.query(`SUBSCRIBE ${sql}`, parameters)
  await live(source.sql.bind(source), subscription_id, (title, price) => books.insert({ title, price }))
}
await source.dropDatabase()
await source.destroy()
console.log('ok')
