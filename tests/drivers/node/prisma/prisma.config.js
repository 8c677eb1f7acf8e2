import { PrismaPg } from '@prisma/adapter-pg'
import { defineConfig } from 'prisma/config'

// With an adapter, the command line uses the schema engine that its package holds as WebAssembly.
export default defineConfig({
  experimental: { adapter: true },
  engine: 'js',
  schema: `${process.env.PROJECT}/schema.prisma`,
  adapter: async () => new PrismaPg({ connectionString: process.env.DATABASE_URL, allowExitOnIdle: true }),
})
