import { useEddy, useLiveQuery } from 'eddy-client/react'
import { useState } from 'react'
import { type Attempt, leaveTenant } from './actions'
import { Issues } from './Issues'
import { Avatar, Problem } from './parts'
import { switchTo, user } from './session'

export function Tracker() {
  const eddy = useEddy()
  const tenants = useLiveQuery('my_tenants')
  const [chosen, choose] = useState<number>()
  const [refusal, setRefusal] = useState<Error>()
  const tenant = tenants.rows.find(({ id }) => id === chosen) ?? tenants.rows.at(0)

  const attempt: Attempt = async (call) => {
    setRefusal(undefined)
    try {
      await call
      return true
    } catch (error) {
      setRefusal(error as Error)
      return false
    }
  }

  function leave(id: number, name: string) {
    if (confirm(`Leave ${name}? You will lose sight of its issues.`)) attempt(leaveTenant(eddy, id))
  }

  return (
    <>
      <header>
        <h1>Tracker</h1>
        <nav aria-label="Teams">
          {tenants.rows.map(({ id, name }) => (
            <button key={id} aria-pressed={id === tenant?.id} onClick={() => choose(id)}>{name}</button>
          ))}
        </nav>
        <span className={`status ${tenants.status}`} role="status">{tenants.status}</span>
        <Avatar name={user} />
        <b className="name">{user}</b>
        {tenant && <button onClick={() => leave(tenant.id, tenant.name)}>Leave team</button>}
        <button onClick={() => switchTo('')}>Sign out</button>
      </header>
      <main className="board">
        <Problem error={refusal ?? tenants.error} />
        {tenant && <Issues key={tenant.id} tenant={tenant.id} attempt={attempt} />}
        {!tenant && tenants.status === 'live' && <p className="empty">You are in no team.</p>}
      </main>
    </>
  )
}
