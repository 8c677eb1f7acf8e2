export { Eddy } from './client.js'
export { EddyError } from './errors.js'
