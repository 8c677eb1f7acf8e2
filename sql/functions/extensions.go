package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// AddExtension runs a module whose types and functions belong to an extension. Its casts need no mark, as each has one of its types.
func (r *Registry) AddExtension(name string, add Module) {
	r.adding = name
	add(r)
	r.adding = ""
}

// WithExtensions returns a registry that hides the functions of all other extensions.
func (r *Registry) WithExtensions(installed []*schema.Extension) *Registry {
	return &Registry{base: r, shows: func(f *Function) bool { return f.Extension == "" || isMember(f, installed) }}
}

// OnlyExtensions returns a registry that hides all functions but those of some extensions.
func (r *Registry) OnlyExtensions(extensions []*schema.Extension) *Registry {
	return &Registry{base: r, shows: func(f *Function) bool { return isMember(f, extensions) }}
}

func isMember(f *Function, extensions []*schema.Extension) bool {
	return slices.ContainsFunc(extensions, func(e *schema.Extension) bool { return e.Name.Name == f.Extension })
}
