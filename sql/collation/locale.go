package collation

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Provider is the library whose behaviour a locale asks for, as pg_collation.collprovider has it.
type Provider string

// The providers.
const (
	Libc Provider = "c"
	ICU  Provider = "i"
)

// Locale is a collation or a database's default as it was declared.
type Locale struct {
	Provider Provider `json:"provider"`
	// Collate and Ctype name locales of the C library. Under ICU, only a database has them, and they have no effect.
	Collate string `json:"collate,omitempty"`
	Ctype   string `json:"ctype,omitempty"`
	// ICU is a language tag, or the older form such as de@collation=phonebook.
	ICU              string `json:"icu,omitempty"`
	Nondeterministic bool   `json:"nondeterministic,omitempty"`
}

// Bytewise is the locale of a database that has been given no other.
var Bytewise = Locale{Provider: Libc, Collate: "C", Ctype: "C.UTF-8"}

// Rules fails for a locale that is unknown, or that asks for what is not supported.
func (l Locale) Rules() (Rules, error) {
	if l.Provider == ICU {
		rules, err := icuRules(l.ICU)
		rules.Nondeterministic = l.Nondeterministic
		return rules, err
	}
	order, err := libcRules(l.Collate)
	if err != nil {
		return Rules{}, err
	}
	classes, err := libcRules(l.Ctype)
	return Rules{Ctype: classes.Ctype, Order: order.Order}, err
}

// Version returns that of the locale's order, or "" if it sorts by bytes.
func (l Locale) Version() string {
	if l.Provider == Libc && isBytewise(l.Collate) {
		return ""
	}
	return Version
}

func isASCII(name string) bool {
	return strings.EqualFold(name, "C") || strings.EqualFold(name, "POSIX")
}

func isBytewise(name string) bool {
	return isASCII(name) || strings.EqualFold(name, "C.UTF-8") || strings.EqualFold(name, "C.utf8")
}

var libcName = regexp.MustCompile(`^([a-z]{2,3}_[A-Z]{2})(?i:\.utf-?8)?$`)

func libcRules(name string) (Rules, error) {
	switch {
	case isASCII(name):
		return Rules{Ctype: ctype.ASCII}, nil
	case isBytewise(name):
		return Rules{}, nil
	}
	parts := libcName.FindStringSubmatch(name)
	if parts == nil || !slices.Contains(libcLocales(), parts[1]) {
		return Rules{}, errUnknownLocale(name)
	}
	tag := language.Make(parts[1])
	settings := defaultsOf(tag)
	settings.ignored = glibcSymbols
	settings.strength = quaternary
	settings.scripts = nil
	rules := Rules{Order: settings.String()}
	if caseRulesOf(tag) == ctype.ICUTurkish {
		rules.Ctype = ctype.Turkish
	}
	return rules, nil
}

func errUnknownLocale(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid locale name: \"%s\"", name).
		WithHint("The locales that can be used are those of pg_collation, in the encoding UTF8.")
}

// maxLocaleName is far above any that has each keyword once.
const maxLocaleName = 512

func icuRules(name string) (Rules, error) {
	if len(name) > maxLocaleName {
		return Rules{}, errUnknownLocale(name[:maxLocaleName])
	}
	written, keywords := splitLocale(strings.ToLower(name))
	switch written {
	case "", "root":
		written = "und"
	case "c", "posix", "en-us-posix":
		written = "en-us"
		keywords = append(keywords, keyword{"va", "posix"})
	}
	tag, err := language.Parse(written)
	if err != nil || len(tag.Extensions()) > 0 {
		return Rules{}, errUnknownLocale(name)
	}
	if base, _, _ := tag.Raw(); slices.Contains(untailored, base.String()) {
		return Rules{}, sqlerr.Unsupported("the locale \"%s\"", name)
	}
	settings := defaultsOf(tag)
	for _, k := range keywords {
		if !settings.set(k) {
			return Rules{}, sqlerr.Unsupported("the keyword %s-%s of the locale \"%s\"", k.key, k.value, name)
		}
	}
	return Rules{Ctype: caseRulesOf(tag), Order: settings.String()}, nil
}

func caseRulesOf(tag language.Tag) ctype.Locale {
	base, _, _ := tag.Raw()
	switch base.String() {
	case "tr", "az":
		return ctype.ICUTurkish
	case "lt":
		return ctype.ICULithuanian
	case "el":
		return ctype.ICUGreek
	}
	return ctype.ICU
}

// keyword is one setting in a language tag, such as ks-level2.
type keyword struct{ key, value string }

// olderWords gives the language tag's word for each of the form @colStrength=secondary.
var olderWords = map[string]string{
	"collation": "co", "colalternate": "ka", "colbackwards": "kb", "colcaselevel": "kc", "colcasefirst": "kf",
	"colnormalization": "kk", "colnumeric": "kn", "colreorder": "kr", "colstrength": "ks",
	"yes": "true", "no": "false", "non-ignorable": "noignore", "phonebook": "phonebk", "traditional": "trad",
	"primary": "level1", "secondary": "level2", "tertiary": "level3", "quaternary": "level4", "identical": "identic",
}

// splitLocale returns the language, with its script and its region, and the keywords of a name in lower case.
func splitLocale(name string) (tag string, keywords []keyword) {
	name, older, _ := strings.Cut(name, "@")
	name, _, _ = strings.Cut(name, ".") // an encoding
	tag, extension, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), "-u-")
	for word := range strings.FieldsFuncSeq(extension, func(r rune) bool { return r == '-' }) {
		last := len(keywords) - 1
		if len(word) == 2 || last < 0 {
			keywords = append(keywords, keyword{key: word})
		} else {
			keywords[last].value = strings.TrimPrefix(keywords[last].value+"-"+word, "-")
		}
	}
	for pair := range strings.FieldsFuncSeq(older, func(r rune) bool { return r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		keywords = append(keywords, keyword{cmp.Or(olderWords[key], key), cmp.Or(olderWords[value], value)})
	}
	return tag, keywords
}
