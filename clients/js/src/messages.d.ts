// What the server sends. docs/http.md describes it.

import type { Change, Column, Failure } from '../eddy.js'

export interface Diff {
  subscription_id: number
  seq: number
  kind: string
  added_rows: unknown[]
  removed_rows: unknown[]
  added_positions: number[]
  removed_positions: number[]
  error?: Failure
}

export type Subscribed = { type: 'subscribed'; subscription_id: number; columns: Column[]; after: string }
export type Diffs = { type: 'diffs'; seq: number; diffs: Diff[] }
export type Changes = { type: 'changes'; subscription_id: number; changes: Change[] }

export type Message =
  | Subscribed
  | Diffs
  | Changes
  | { type: 'ready' | 'refreshed'; expires_at?: string }
  | { type: 'heartbeat' | 'unsubscribed' }
  | { type: 'result'; id: number; seq: number; result: unknown }
  | { type: 'error'; id?: number; subscription_id?: number; error: Failure }
