// Reads and writes JSON without losing a digit.

/** The most digits that it takes to tell one float from the next. */
const FLOAT_DIGITS = 17

/** Writes as text the numbers that JSON would refuse, or turn into null. @param {unknown} message */
export function stringify(message) {
  return JSON.stringify(message, (_, value) => {
    const unwritable = typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))
    return unwritable ? `${value}` : value
  })
}

/**
 * Copies what may have to be sent again, so that the caller's later changes do not reach it.
 * @param {object} value
 * @returns {any}
 */
export function copy(value) {
  return JSON.parse(stringify(value))
}

/** Returns a decimal number's digits, from the first to the last that is not zero. @param {string} literal */
function significantDigits(literal) {
  const digits = literal.replace(/e.*|\D/gi, '')
  return /[1-9](\d*[1-9])?/.exec(digits)?.[0] ?? ''
}

/** Reports whether a JavaScript number holds all digits of one in JSON. @param {string} literal */
function fitsNumber(literal) {
  const value = Number(literal)
  if (!/[.e]/i.test(literal)) return Number.isSafeInteger(value)
  if (!Number.isFinite(value)) return false
  const digits = significantDigits(literal)
  if (digits === significantDigits(`${value}`)) return true
  // PostgreSQL writes some large floats with more digits than JavaScript does: 1e23 is 9.999999999999999e+22.
  return /e/i.test(literal) && digits.length <= FLOAT_DIGITS && digits === significantDigits(value.toPrecision(digits.length))
}

/**
 * Turns the numbers that JSON.parse would round into strings. A reviver cannot, as Node 20 does not show it their text.
 * @param {string} json
 */
export function quoteLongNumbers(json) {
  if (!/[\d.]{16}|\d[eE]/.test(json)) return json
  let inString = false
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString
    return token === '"' || inString || fitsNumber(token) ? token : `"${token}"`
  })
}
