export function Avatar({ name }: { name: string | null }) {
  const hue = [...(name ?? '')].reduce((sum, letter) => sum * 7 + letter.charCodeAt(0), 0) % 360
  return <span className="avatar" aria-hidden style={{ background: `oklch(55% 0.12 ${hue})` }}>{name?.[0]}</span>
}

export function Problem({ error }: { error: Error | undefined }) {
  return error && <p className="problem" role="alert">{error.message}</p>
}

type LineFormProps = { label: string; button: string; initial?: string; onSubmit: (text: string) => Promise<boolean> }

/** A line of text and a button. The line is emptied at once, and gets its text back if the server refuses it. */
export function LineForm({ label, button, initial, onSubmit }: LineFormProps) {
  async function submit(form: HTMLFormElement) {
    const input = form.querySelector('input')!
    const text = input.value.trim()
    if (!text) return
    input.value = ''
    const accepted = await onSubmit(text)
    if (!accepted) input.value ||= text
  }

  return (
    <form
      className="line"
      onSubmit={(event) => {
        event.preventDefault()
        submit(event.currentTarget)
      }}
    >
      <input aria-label={label} placeholder={label} defaultValue={initial} autoFocus={initial !== undefined} />
      <button className="primary">{button}</button>
    </form>
  )
}
