package collation

import (
	_ "embed" // the lists of locales
	"strings"
	"sync"
)

var (
	//go:embed icu.txt
	icuList string
	//go:embed libc.txt
	libcList string

	libcLocales = sync.OnceValue(func() []string { return strings.Fields(libcList) })
)

// Builtin is a collation in pg_catalog. Definitions store its name, since its OID may differ in another release.
type Builtin struct {
	Name string
	OID  uint32
	// Locale is the zero value for "default", which stands for the database's.
	Locale Locale
}

// Default names the collation that stands for the database's.
const Default = "default"

// Builtins lists the built-in collations in order of OID.
var Builtins = sync.OnceValue(func() []Builtin {
	libc := func(name string) Locale { return Locale{Provider: Libc, Collate: name, Ctype: name} }
	list := []Builtin{
		{Default, 100, Locale{}}, {"C", 950, libc("C")}, {"POSIX", 951, libc("POSIX")},
		{"ucs_basic", 12340, libc("C")}, {"C.utf8", 12341, libc("C.utf8")},
	}
	add := func(name string, locale Locale) {
		list = append(list, Builtin{name, list[len(list)-1].OID + 1, locale})
	}
	for tag := range strings.FieldsSeq(icuList) {
		add(tag+"-x-icu", Locale{Provider: ICU, ICU: tag})
	}
	for _, name := range libcLocales() {
		add(name+".utf8", libc(name+".utf8"))
		add(name, libc(name+".utf8"))
	}
	return list
})

var builtinsByName = sync.OnceValue(func() map[string]*Builtin {
	byName := map[string]*Builtin{}
	for i, builtin := range Builtins() {
		byName[builtin.Name] = &Builtins()[i]
	}
	return byName
})

// Named returns the built-in collation with a name, or nil.
func Named(name string) *Builtin { return builtinsByName()[name] }
