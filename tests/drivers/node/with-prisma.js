import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { PrismaPg } from '@prisma/adapter-pg'
import { live, target } from './check.js'

// The generated client finds its runtime from inside node_modules.
const project = mkdtempSync(`${process.cwd()}/node_modules/.project-`)
process.on('exit', () => rmSync(project, { recursive: true }))
const schemaPath = `${project}/schema.prisma`

function prisma(...args) {
  const env = { ...process.env, HOME: project, PROJECT: project, CHECKPOINT_DISABLE: '1' }
  return execFileSync('node_modules/.bin/prisma', [...args, '--config=prisma/prisma.config.js'], { env, encoding: 'utf8', stdio: 'pipe' })
}

cpSync('prisma', project, { recursive: true })
assert.match(prisma('migrate', 'deploy'), /successfully applied/)

// Introspection gives the models back, starting from none.
const schema = readFileSync(schemaPath, 'utf8')
writeFileSync(schemaPath, schema.slice(0, schema.indexOf('model')))
prisma('db', 'pull')
assert.equal(readFileSync(schemaPath, 'utf8'), schema)
prisma('generate')

const { PrismaClient } = await import(`${project}/client/index.js`)
const db = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.DATABASE_URL }) })
const emma = { title: 'Emma', binding: 'cloth', tags: ['a,b', 'é'], details: { pages: 474 }, added: new Date('2024-02-29T12:30:00.123Z') }
const author = await db.$transaction(
  tx => tx.authors.create({ data: { name: "Jane O'Austen", books: { create: [{ ...emma, price: 7.5 }, { title: 'Persuasion', price: 11 }] } } }),
  { isolationLevel: 'Serializable' },
)
await assert.rejects(db.$transaction([db.books.deleteMany(), db.authors.create({ data: { name: author.name } })]), { code: 'P2002' })
await assert.rejects(db.books.create({ data: { title: 'Orphan', price: 1, author_id: crypto.randomUUID() } }), { code: 'P2003' })
await db.authors.upsert({ where: { name: 'Anon' }, create: { name: 'Anon' }, update: {} })
await db.books.updateMany({ where: { title: { startsWith: 'pers', mode: 'insensitive' } }, data: { price: { increment: 1 } } })

const where = { details: { path: ['pages'], gt: 400 }, tags: { has: 'é' } }
assert.deepEqual(
  await db.authors.findMany({
    where: { books: { some: where } },
    select: { _count: true, books: { where, omit: { id: true, author_id: true, price: true } } },
  }),
  [{ _count: { books: 2 }, books: [emma] }],
)
const [{ _sum }] = await db.books.groupBy({ by: 'author_id', _sum: { price: true } })
assert.equal(_sum.price.toNumber(), 19.5)

if (target !== 'postgres') {
  const query = db.$queryRaw.bind(db)
  const [{ subscription_id }] = await query`SUBSCRIBE SELECT title FROM books WHERE price < ${10}`
  await live(query, subscription_id, (title, price) => db.books.create({ data: { title, price } }))
}
await db.$disconnect()
console.log('ok')
