// package.test.js checks this against the installed package, and the types of the example's schema. It is never run.

import { Eddy, EddyError } from 'eddy-client'
import { useEddy, useLiveQuery } from 'eddy-client/react'
import type { Api } from './api.js'

declare module 'eddy-client/react' {
  interface Register {
    api: Api
  }
}

const eddy = new Eddy<Api>('http://127.0.0.1:8080', { credentials: async () => ({ token: '' }) })

eddy.watch('my_tenants', {}, ({ rows }) => rows[0].name satisfies string)
const { seq, result } = await eddy.call('my_tenants')
export const answer = [seq, result[0].id] satisfies number[]
await eddy.call('leave_tenant', { tenant: 1 }, { optimistic: { list_issues: (rows, { tenant }) => (tenant === 1 ? [] : rows) } })

// @ts-expect-error there is no such function
await eddy.call('drop_everything')
// @ts-expect-error an argument is missing
await eddy.call('leave_tenant')
// @ts-expect-error the argument is a number
await eddy.call('leave_tenant', { tenant: true })
// @ts-expect-error a function that writes cannot be watched
eddy.watch('leave_tenant', { tenant: 1 }, () => {})
// @ts-expect-error the row lacks a column
await eddy.call('leave_tenant', { tenant: 1 }, { optimistic: { my_tenants: () => [{ id: 1 }] } })
// @ts-expect-error an update leaves its rows as they are
await eddy.call('leave_tenant', { tenant: 1 }, { optimistic: { my_tenants: (rows) => rows.reverse() } })

export function useTitles() {
  const { rows, error } = useLiveQuery('list_issues', { tenant: 1, closed: false })
  // @ts-expect-error there is no such column
  rows.map((row) => row.priority)
  // @ts-expect-error an argument is missing
  useLiveQuery('list_issues', { tenant: 1 })
  // @ts-expect-error there is no such function
  useEddy().call('drop_everything')
  return error instanceof EddyError ? [error.code] : (rows.map((row) => row.title) satisfies (string | null)[])
}

new Eddy('http://127.0.0.1:8080').watch('any_name', { any: 'argument' }, ({ rows }) => rows[0].anything)
