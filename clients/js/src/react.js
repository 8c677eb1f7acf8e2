'use client'

import { createContext, createElement, useCallback, useContext, useEffect, useMemo, useRef, useSyncExternalStore } from 'react'
import { stringify } from './json.js'
import { Store } from './store.js'
import { LOADING } from './watch.js'

/** @import { Eddy } from '../eddy.js' */
/** @import * as Public from '../react.js' */

const Context = createContext(/** @type {{client: Eddy, store: Store} | undefined} */ (undefined))

/** @type {typeof Public.EddyProvider} */
export const EddyProvider = ({ client, children }) => {
  const value = useMemo(() => ({ client, store: new Store(client) }), [client])
  return createElement(Context.Provider, { value }, children)
}

function useProvided() {
  const provided = useContext(Context)
  if (!provided) throw new Error("Eddy's hooks need an <EddyProvider> above their component")
  return provided
}

/** @type {typeof Public.useEddy} */
export const useEddy = () => useProvided().client

/** @type {typeof Public.useLiveQuery} */
export const useLiveQuery = (name, ...[args = {}, { keepPrevious = false } = {}]) => {
  const { store } = useProvided()
  const sorted = Object.entries(args).sort(([a], [b]) => (a < b ? -1 : 1))
  const key = stringify([name, Object.fromEntries(sorted)])
  const listen = useCallback((/** @type {() => void} */ listener) => store.listen(key, listener), [store, key])
  const state = useSyncExternalStore(listen, () => store.read(key), () => LOADING)

  const last = useRef({ store, name, rows: state.rows })
  useEffect(() => {
    if (state.status !== 'loading') last.current = { store, name, rows: state.rows }
  }, [store, name, state])
  // Another client may be another user's, and another function has other columns.
  const keeps = keepPrevious && state.status === 'loading' && last.current.store === store && last.current.name === name
  return keeps ? { ...state, rows: last.current.rows } : state
}
