package js

import _ "embed" // for Module

// Module is eddy.js: the files of src as one module, which "make bundle" writes.
//
//go:embed eddy.js
var Module string
