import { Eddy } from 'eddy-client'
import { EddyProvider } from 'eddy-client/react'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import type { Api } from './api'
import { fetchToken, SignIn, user } from './session'
import { Tracker } from './Tracker'

declare module 'eddy-client/react' {
  interface Register {
    api: Api
  }
}

/** The bundler fills it in. */
declare const EDDY_URL: string

const root = createRoot(document.getElementById('root')!)
if (user) {
  const eddy = new Eddy<Api>(EDDY_URL, { credentials: fetchToken })
  root.render(
    <StrictMode>
      <EddyProvider client={eddy}>
        <Tracker />
      </EddyProvider>
    </StrictMode>,
  )
} else {
  root.render(<SignIn />)
}
