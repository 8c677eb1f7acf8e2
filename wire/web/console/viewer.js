// The dialog that shows all of a long text.

import { byId, element } from './dom.js'
import { shortened } from './values.js'

/** @type {HTMLDialogElement} */
const dialog = byId('viewer')

/** @param {string} title @param {string} text */
export function openViewer(title, text) {
  byId('viewer-title').textContent = title
  byId('viewer-text').textContent = text
  dialog.showModal()
}

export function closeViewer() {
  dialog.close()
  byId('viewer-title').replaceChildren()
  byId('viewer-text').replaceChildren()
}

/**
 * Returns a button with as much of a text as fits.
 * @param {string} text
 * @param {() => void} onclick Opens all of it.
 */
export const excerpt = (text, onclick) => element('button', { className: 'excerpt', title: 'Open', onclick }, shortened(text))

byId('viewer-close').onclick = closeViewer
