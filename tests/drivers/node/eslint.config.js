import js from '@eslint/js'
import globals from 'globals'
import typescript from 'typescript-eslint'

// Run from the repository's root, to which these paths are relative.
export default [
  { ignores: ['clients/js/eddy.js'] }, // generated
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ['**/*.ts', '**/*.tsx'] })),
  { files: ['tests/**', 'clients/js/test/**', 'clients/js/example/*.js'], languageOptions: { globals: globals.node } },
  { files: ['clients/js/src/**', 'wire/web/console/**', 'tests/drivers/node/browser/**'], languageOptions: { globals: globals.browser } },
]
