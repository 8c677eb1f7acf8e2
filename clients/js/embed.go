package js

import _ "embed" // for Module

// Module is the source of eddy.js.
//
//go:embed eddy.js
var Module string
