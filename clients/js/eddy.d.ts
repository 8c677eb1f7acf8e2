// The client's public types. The source in src is checked against them.

export type Credentials = { user?: string; password?: string; token?: string }
export type Status = 'connecting' | 'open' | 'closed'
export type Failure = { code: string; message: string; detail?: string; hint?: string; position?: number }
export type Column = { name: string; type: string }
export type Subscription = { readonly closed: boolean; close(): void }

export interface Options {
  database?: string
  /** A function is called for each connection, and for a new JSON Web Token when half of the last one's time is over. */
  credentials?: Credentials | (() => Credentials | Promise<Credentials>)
  /** Has an administrator's connection act with a user's role and claims. */
  as?: { role?: string; claims?: Record<string, unknown> }
  /** After 'closed', nothing is tried again. */
  onStatus?: (status: Status, cause?: unknown) => void
}

/** An error from the server. Its code is a SQLSTATE. */
export class EddyError extends Error {
  constructor(failure: Failure, options?: { cause?: unknown })
  code: string
  detail?: string
  hint?: string
  position?: number
}

export interface Result<Row> {
  /** In the query's order. A row stays the same object, also when it moves. */
  rows: Row[]
  added: Row[]
  removed: Row[]
  /** Set if a snapshot has replaced all rows. */
  reset: boolean
  columns: Column[]
  /** The commit of the last change. */
  seq: number
}

export interface QueryOptions<Row> {
  /** The values of $1, $2 and so on. */
  params?: unknown[]
  /** By default 'objects'. With 'text', a row is an array of what psql would print. */
  format?: 'objects' | 'arrays' | 'text'
  /**
   * By default 'strings', which keeps every digit: bigint and numeric values are strings, and so is any number
   * within JSON that JavaScript would round. With 'json' all are JavaScript's numbers.
   */
  numbers?: 'strings' | 'json'
  /** The column, from 1, by which the server is to sort the result. Negative for a descending order. */
  sort?: number
  tick?: string
  onResult: (result: Result<Row>) => void
  /** Unless the subscription is closed, a later result means that it has recovered. */
  onError?: (error: EddyError) => void
}

export interface Change {
  seq: number
  commit_seq: number
  committed_at: string
  table_name: string
  op: 'insert' | 'update' | 'delete' | 'truncate'
  key: Record<string, unknown> | null
  old_row: Record<string, unknown> | null
  new_row: Record<string, unknown> | null
  role_name: string
  actor: string | null
  last_in_commit: boolean
}

export interface ChangeOptions {
  /** The seq of the last event that is not wanted. */
  after?: number
  /** By default 'strings'. */
  numbers?: 'strings' | 'json'
  /** Called once, when no later change can be missed. */
  onStart?: () => void
  onChange: (change: Change) => void
  /** The subscription is closed. */
  onError?: (error: EddyError) => void
}

/** What `eddy types` prints as `Api`. */
export interface Functions {
  queries: object
  calls: object
}

/** Stands for the schema `api` where no types are given. */
export interface Untyped {
  queries: Record<string, { args: Record<string, unknown>; row: Record<string, unknown> }>
  calls: Record<string, { args: Record<string, unknown>; result: unknown }>
}

type Field<Entry, Name extends string> = Entry extends Record<Name, infer Type> ? Type : never

export type QueryName<Api extends Functions> = keyof Api['queries'] & string
export type QueryArgs<Api extends Functions, Name extends QueryName<Api>> = Field<Api['queries'][Name], 'args'>
export type QueryRow<Api extends Functions, Name extends QueryName<Api>> = Readonly<Field<Api['queries'][Name], 'row'>>
export type CallName<Api extends Functions> = keyof Api['calls'] & string
export type CallArgs<Api extends Functions, Name extends CallName<Api>> = Field<Api['calls'][Name], 'args'>
export type CallResult<Api extends Functions, Name extends CallName<Api>> = Field<Api['calls'][Name], 'result'>

/** A function's arguments, which may be left out if it needs none, and then options. */
export type ArgsAnd<Args, Rest> = Record<string, never> extends Args ? [args?: Args, options?: Rest] : [args: Args, options?: Rest]

export interface LiveState<Row> {
  /** In the function's order, with optimistic updates. An unchanged row stays the same object. Empty under 'loading' and 'error'. */
  readonly rows: readonly Row[]
  /** Under 'reconnecting', the rows are the last that were known. */
  readonly status: 'loading' | 'live' | 'reconnecting' | 'error'
  readonly error: EddyError | undefined
}

/**
 * What a call is expected to do to the rows of each watched function. An update runs again whenever those change,
 * so it must be pure, and leave the rows that it is given as they are.
 */
export type Optimistic<Api extends Functions> = {
  [Name in QueryName<Api>]?: (rows: readonly QueryRow<Api, Name>[], args: QueryArgs<Api, Name>) => readonly QueryRow<Api, Name>[]
}

export interface CallOptions<Api extends Functions> {
  optimistic?: Optimistic<Api>
  /** The idempotency key. By default it is random. */
  key?: string
}

/** One connection, which reconnects and resumes by itself. After each message, all of its queries stand at the same commit. */
export class Eddy<Api extends Functions = Untyped> {
  /** The URL is that of the server's --http. */
  constructor(url: string | URL, options?: Options)

  readonly status: Status

  /** Keeps the rows of a function of the schema `api` current. */
  watch<Name extends QueryName<Api>>(
    name: Name,
    args: QueryArgs<Api, Name>,
    onState: (state: LiveState<QueryRow<Api, Name>>) => void,
  ): Subscription

  /**
   * Calls a function of the schema `api`, which takes effect once even if the connection breaks. It resolves when the
   * connection's queries show the commit. The code 40003 says that the call may or may not have taken effect.
   */
  call<Name extends CallName<Api>>(
    name: Name,
    ...rest: ArgsAnd<CallArgs<Api, Name>, CallOptions<Api>>
  ): Promise<{ seq: number; result: CallResult<Api, Name> }>

  /** Keeps a query's rows current. */
  query<Row = Record<string, unknown>>(sql: string, options: QueryOptions<Row>): Subscription

  /** Delivers each change to some tables once, in order. */
  changes(tables: string | string[], options: ChangeOptions): Subscription

  /** Asks `credentials` for a new JSON Web Token now, as when the user's claims have changed. */
  refresh(): Promise<void>

  /** Ends the connection, its subscriptions and its calls. */
  close(): void
}
