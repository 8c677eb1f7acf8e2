// Written by "eddy types" from the schema api. Do not edit.

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json }

export interface Api {
  queries: {
    get_issue: { args: { issue: string | null }; row: { id: string | null; title: string | null; author: string | null; closed: boolean | null } }
    list_comments: { args: { issue: string | null }; row: { id: string | null; body: string | null; author: string | null } }
    list_issues: { args: { tenant: number | null; closed: boolean | null; search?: string | null }; row: { id: string | null; title: string | null; author: string | null; comments: number | null } }
    my_tenants: { args: Record<string, never>; row: { id: number; name: string } }
  }
  calls: {
    add_comment: { args: { id: string | null; issue: string | null; body: string | null }; result: null }
    create_issue: { args: { id: string | null; tenant: number | null; title: string | null }; result: null }
    get_issue: { args: { issue: string | null }; result: Array<{ id: string | null; title: string | null; author: string | null; closed: boolean | null }> }
    leave_tenant: { args: { tenant: number | null }; result: null }
    list_comments: { args: { issue: string | null }; result: Array<{ id: string | null; body: string | null; author: string | null }> }
    list_issues: { args: { tenant: number | null; closed: boolean | null; search?: string | null }; result: Array<{ id: string | null; title: string | null; author: string | null; comments: number | null }> }
    my_tenants: { args: Record<string, never>; result: Array<{ id: number; name: string }> }
    rename_issue: { args: { issue: string | null; title: string | null }; result: null }
    set_closed: { args: { issue: string | null; closed: boolean | null }; result: null }
  }
}
