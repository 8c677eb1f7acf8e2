import type { QueryRow } from 'eddy-client'
import { useEddy, useLiveQuery } from 'eddy-client/react'
import { memo, useState } from 'react'
import { type Attempt, createIssue } from './actions'
import type { Api } from './api'
import { Issue } from './Issue'
import { Avatar, LineForm, Problem } from './parts'

export function Issues({ tenant, attempt }: { tenant: number; attempt: Attempt }) {
  const eddy = useEddy()
  const [closed, showClosed] = useState(false)
  const [search, setSearch] = useState('')
  const [selected, select] = useState<string | null>(null)
  const { rows, status, error } = useLiveQuery('list_issues', { tenant, closed, search }, { keepPrevious: true })

  return (
    <>
      <section className="card" aria-label="Issues">
        <div className="line">
          <input type="search" aria-label="Search" placeholder="Search" value={search} onChange={(event) => setSearch(event.target.value)} />
          <button aria-pressed={!closed} onClick={() => showClosed(false)}>Open</button>
          <button aria-pressed={closed} onClick={() => showClosed(true)}>Closed</button>
        </div>
        <Problem error={error} />
        <ul className="issues" aria-busy={status === 'loading'}>
          {rows.map((issue) => <Row key={issue.id} issue={issue} selected={issue.id === selected} select={select} />)}
        </ul>
        {rows.length === 0 && status === 'live' && <p className="empty">No issues.</p>}
        {!closed && <LineForm label="New issue" button="Add" onSubmit={(title) => attempt(createIssue(eddy, tenant, title))} />}
      </section>
      {selected ? <Issue key={selected} id={selected} attempt={attempt} /> : <p className="empty">Pick an issue to read its comments.</p>}
    </>
  )
}

type RowProps = { issue: QueryRow<Api, 'list_issues'>; selected: boolean; select: (id: string | null) => void }

// An unchanged row stays the same object, so only those that change are drawn again.
const Row = memo(function Row({ issue, selected, select }: RowProps) {
  return (
    <li>
      <button aria-current={selected} onClick={() => select(issue.id)}>
        <Avatar name={issue.author} />
        <span className="title">{issue.title}</span>
        <span className="count" title="Comments">{issue.comments}</span>
      </button>
    </li>
  )
})
