// Each write, with what it is expected to do to the queries that may be on show.

import type { Eddy, QueryRow } from 'eddy-client'
import type { Api } from './api'
import { user } from './session'

type Client = Eddy<Api>
type Issue = QueryRow<Api, 'get_issue'>

const matches = (title: string, search?: string | null) => title.toLowerCase().includes(search?.toLowerCase() ?? '')

export function createIssue(eddy: Client, tenant: number, title: string) {
  const id = crypto.randomUUID()
  return eddy.call('create_issue', { id, tenant, title }, {
    optimistic: {
      list_issues: (rows, list) => {
        const belongs = list.tenant === tenant && !list.closed && matches(title, list.search)
        return belongs ? [{ id, title, author: user, comments: 0 }, ...rows] : rows
      },
    },
  })
}

export function renameIssue(eddy: Client, { id }: Issue, title: string) {
  return eddy.call('rename_issue', { issue: id, title }, {
    optimistic: {
      list_issues: (rows) => rows.map((row) => (row.id === id ? { ...row, title } : row)),
      get_issue: (rows) => rows.map((row) => (row.id === id ? { ...row, title } : row)),
    },
  })
}

/** The list that the issue joins waits for the server, which knows its place. */
export function setClosed(eddy: Client, { id }: Issue, closed: boolean) {
  return eddy.call('set_closed', { issue: id, closed }, {
    optimistic: {
      list_issues: (rows, list) => (list.closed === closed ? rows : rows.filter((row) => row.id !== id)),
      get_issue: (rows) => rows.map((row) => (row.id === id ? { ...row, closed } : row)),
    },
  })
}

export function addComment(eddy: Client, { id: issue }: Issue, body: string) {
  const id = crypto.randomUUID()
  return eddy.call('add_comment', { id, issue, body }, {
    optimistic: {
      list_comments: (rows, list) => (list.issue === issue ? [...rows, { id, body, author: user }] : rows),
      list_issues: (rows) => rows.map((row) => (row.id === issue ? { ...row, comments: (row.comments ?? 0) + 1 } : row)),
    },
  })
}

export function leaveTenant(eddy: Client, tenant: number) {
  return eddy.call('leave_tenant', { tenant }, {
    optimistic: { my_tenants: (rows) => rows.filter((row) => row.id !== tenant) },
  })
}

/** Waits for a call, shows its error if it has one, and reports whether it has succeeded. */
export type Attempt = (call: Promise<unknown>) => Promise<boolean>
