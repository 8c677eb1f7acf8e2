import { PrismaPg } from '@prisma/adapter-pg'
import pg from 'pg'
import { defineConfig } from 'prisma/config'

// The adapter cannot read the catalogs' type "char", from PostgreSQL either, so it is told that such a column is text.
function readCharAsText({ fields }) {
  for (const field of fields.filter(field => field.dataTypeID === pg.types.builtins.CHAR)) {
    field.dataTypeID = pg.types.builtins.TEXT
  }
}
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true })
pool.on('connect', client => client.connection.prependListener('rowDescription', readCharAsText))

// With an adapter, the command line uses the schema engine that its package holds as WebAssembly.
export default defineConfig({
  experimental: { adapter: true },
  engine: 'js',
  schema: `${process.env.PROJECT}/schema.prisma`,
  adapter: async () => new PrismaPg(pool),
})
