import { useEddy, useLiveQuery } from 'eddy-client/react'
import { useState } from 'react'
import { addComment, type Attempt, renameIssue, setClosed } from './actions'
import { Avatar, LineForm, Problem } from './parts'

export function Issue({ id, attempt }: { id: string; attempt: Attempt }) {
  const eddy = useEddy()
  const found = useLiveQuery('get_issue', { issue: id })
  const comments = useLiveQuery('list_comments', { issue: id })
  /** The title that is being edited. */
  const [draft, setDraft] = useState<string>()
  const issue = found.rows.at(0)
  if (!issue) return <Problem error={found.error} />

  const rename = async (title: string) => {
    setDraft(undefined)
    const accepted = await attempt(renameIssue(eddy, issue, title))
    if (!accepted) setDraft(title)
    return accepted
  }

  return (
    <article className="card">
      <div className="line">
        <hgroup>
          <h2>{issue.title}</h2>
          <p className="quiet">{issue.closed ? 'Closed' : 'Open'}, reported by <span className="name">{issue.author}</span></p>
        </hgroup>
        <button onClick={() => setDraft(draft === undefined ? (issue.title ?? '') : undefined)}>Rename</button>
        <button onClick={() => attempt(setClosed(eddy, issue, !issue.closed))}>{issue.closed ? 'Reopen' : 'Close issue'}</button>
      </div>
      {draft !== undefined && <LineForm label="Title" button="Save" initial={draft} onSubmit={rename} />}
      <Problem error={comments.error} />
      <ul className="comments">
        {comments.rows.map(({ id, author, body }) => (
          <li key={id}>
            <Avatar name={author} />
            <div>
              <b className="name">{author}</b>
              <p>{body}</p>
            </div>
          </li>
        ))}
      </ul>
      <LineForm label="New comment" button="Comment" onSubmit={(body) => attempt(addComment(eddy, issue, body))} />
    </article>
  )
}
