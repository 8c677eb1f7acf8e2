// The page's side of dev-identity.js. Replace this file with your identity provider's library.

import { Avatar } from './parts'

const SAMPLE_USERS = { ann: 'Harbor', bob: 'Harbor and Orchard', cy: 'Orchard' }

/** Each tab has its own. */
export const user = sessionStorage.getItem('user') ?? ''

export async function fetchToken() {
  const response = await fetch(`/dev/token?${new URLSearchParams({ user })}`, { method: 'POST' })
  if (!response.ok) throw new Error(`no token for ${user}`)
  return { token: await response.text() }
}

export function switchTo(name: string) {
  sessionStorage.setItem('user', name)
  location.reload()
}

export function SignIn() {
  return (
    <main className="sign-in card">
      <h1>Tracker</h1>
      <p className="quiet">A sign-in for development, without passwords. Open a second tab to be two users at once.</p>
      {Object.entries(SAMPLE_USERS).map(([name, teams]) => (
        <button key={name} onClick={() => switchTo(name)}>
          <Avatar name={name} />
          <b className="name">{name}</b>
          <span className="quiet">{teams}</span>
        </button>
      ))}
    </main>
  )
}
