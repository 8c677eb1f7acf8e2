// The buttons that lead through a long list of rows.

import { element } from './dom.js'

const PAGE_SIZE = 500

const figure = (/** @type {number} */ n) => n.toLocaleString('en')

export class Pager {
  /** The index of the page's first row. */
  start = 0
  #total = 0
  #range = element('span')
  #backward
  #forward
  #onTurn

  /** @param {() => void} onTurn Called when the user has changed start. */
  constructor(onTurn) {
    this.#onTurn = onTurn
    this.#backward = [this.#button('First', () => 0), this.#button('Previous', () => this.start - PAGE_SIZE)]
    this.#forward = [this.#button('Next', () => this.end), this.#button('Last', () => this.#total)]
    this.element = element('div', { className: 'pager', hidden: true }, this.#range, ...this.#backward, ...this.#forward)
  }

  /** The index at which the next page starts. */
  get end() {
    return this.start + PAGE_SIZE
  }

  /** Takes in the number of rows, and goes back if its page is gone. @param {number} total */
  update(total) {
    this.#total = total
    const lastPage = Math.max(0, Math.ceil(total / PAGE_SIZE) - 1)
    this.start = Math.max(0, Math.min(this.start, lastPage * PAGE_SIZE))
    this.element.hidden = lastPage === 0
    this.#range.textContent = `${figure(this.start + 1)}–${figure(Math.min(this.end, total))} of ${figure(total)}`
    for (const button of this.#backward) button.disabled = this.start === 0
    for (const button of this.#forward) button.disabled = this.end >= total
  }

  /** @param {string} name @param {() => number} target */
  #button(name, target) {
    const onclick = () => {
      this.start = target()
      this.update(this.#total)
      this.#onTurn()
    }
    return element('button', { onclick }, name)
  }
}
