import type { ReactElement, ReactNode } from 'react'
import type { ArgsAnd, Eddy, Functions, LiveState, QueryArgs, QueryName, QueryRow, Untyped } from './eddy.js'

/** Gives the hooks their types: `declare module 'eddy-client/react' { interface Register { api: Api } }`. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type -- the application fills it
export interface Register {}

type RegisteredApi = Register extends { api: infer Given extends Functions } ? Given : Untyped

export interface LiveQueryOptions {
  /** While new arguments are 'loading', gives the rows of the last ones, as a search box wants. */
  keepPrevious?: boolean
}

export function EddyProvider(props: { client: Eddy<RegisteredApi>; children?: ReactNode }): ReactElement

/** Returns the client of the nearest EddyProvider. */
export function useEddy(): Eddy<RegisteredApi>

/** Watches a function of the schema `api`. Components that give equal arguments share a subscription. */
export function useLiveQuery<Name extends QueryName<RegisteredApi>>(
  name: Name,
  ...rest: ArgsAnd<QueryArgs<RegisteredApi, Name>, LiveQueryOptions>
): LiveState<QueryRow<RegisteredApi, Name>>
