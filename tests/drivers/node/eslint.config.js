import js from '@eslint/js'
import globals from 'globals'

// Run from the repository's root, to which these paths are relative.
export default [
  js.configs.recommended,
  { files: ['tests/**'], languageOptions: { globals: globals.node } },
  { files: ['clients/js/**', 'wire/web/console/**', 'tests/drivers/node/browser/**'], languageOptions: { globals: globals.browser } },
]
