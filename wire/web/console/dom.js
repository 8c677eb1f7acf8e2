// Elements are built from text nodes only. The page's policy forbids the browser to parse markup.

/** @typedef {Node | string} Content */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Content[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 */
export const byId = (id) => /** @type {Kind} */ (document.getElementById(id))

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`

/**
 * Fills a box with an error, or hides it.
 * @param {HTMLElement} box
 * @param {Error & {code?: string, detail?: string, hint?: string}} [error]
 */
export function showProblem(box, error) {
  box.hidden = !error
  if (!error) return box.replaceChildren()
  const notes = [error.detail, error.hint].flatMap((note) => (note ? [element('p', {}, note)] : []))
  box.replaceChildren(element('strong', {}, error.message), element('code', {}, error.code ?? ''), ...notes)
}
