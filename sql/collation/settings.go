package collation

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// strength is the last level of difference that counts.
type strength int

const (
	primary    strength = iota // letters
	secondary                  // accents
	tertiary                   // case, width and other variants
	quaternary                 // the characters that the levels before have ignored
	identical                  // code points
)

var strengthNames = []string{"level1", "level2", "level3", "level4", "identic"}

// ignoredSet names the characters that count only at the quaternary level.
type ignoredSet string

const (
	nothing      ignoredSet = "noignore"
	punctuation  ignoredSet = "shifted" // with white space
	glibcSymbols ignoredSet = "glibc"   // those, and all symbols but currency signs
)

// settings are the parts of an order, as Unicode's LDML names them.
type settings struct {
	// tailoring is the tag of one of the library's tables.
	tailoring string
	strength  strength
	ignored   ignoredSet
	// backwards compares accents from the end. caseLevel makes case count whatever the strength.
	backwards, caseLevel, upperFirst, numeric bool
	// scripts come before all others, in this order.
	scripts []string
}

var tailorings = sync.OnceValue(func() map[string]bool {
	known := map[string]bool{}
	for _, tag := range collate.Supported() {
		known[strings.ToLower(tag.String())] = true
	}
	return known
})

var (
	// sharedTailorings gives the table of a language that sorts as another does.
	sharedTailorings = map[string]string{
		"nb": "nn", "no": "nn", "bs-latn": "hr", "sr-latn": "hr", "gl": "es", "yue-hans": "zh", "yue-hant": "zh-hant",
	}
	// onlyReordered lists the languages that differ from the root only in that their script comes first.
	onlyReordered = strings.Fields("am he ka lo mn ne")
	// untailored lists the languages that have an order of their own, which the library lacks.
	untailored = strings.Fields("bo chr cv dsb fy hsb ku ky lkt smn tk ug uz wo yi")
)

// defaultsOf returns how a language sorts. One without a table of its own takes the root's.
func defaultsOf(tag language.Tag) settings {
	s := settings{tailoring: "und", strength: tertiary, ignored: nothing}
	base, _, region := tag.Raw()
	if base.String() == "und" {
		return s
	}
	likelyScript, _ := tag.Script()
	script := strings.ToLower(likelyScript.String())
	name := base.String()
	for _, candidate := range []string{name, name + "-" + script, name + "-" + strings.ToLower(region.String())} {
		candidate = cmp.Or(sharedTailorings[candidate], candidate)
		if tailorings()[candidate] && name != "en" {
			s.tailoring = candidate
		}
	}
	if s.tailoring != "und" && name != "az" || slices.Contains(onlyReordered, name) {
		s.scripts = leadingScripts(script)
	}
	s.backwards = s.tailoring == "fr-ca"
	s.upperFirst = name == "da" || name == "mt"
	if name == "th" {
		s.ignored = punctuation
	}
	return s
}

// set reports whether it supports a keyword.
func (s *settings) set(k keyword) bool {
	flags := map[string]*bool{"kb": &s.backwards, "kc": &s.caseLevel, "kn": &s.numeric, "kk": new(bool)} // text is always normalized
	switch {
	case flags[k.key] != nil:
		*flags[k.key] = k.value != "false"
		return slices.Contains([]string{"", "true", "false"}, k.value)
	case k.key == "kf":
		s.upperFirst = k.value == "upper"
		return slices.Contains([]string{"upper", "lower", "false"}, k.value)
	case k.key == "ks":
		s.strength = strength(slices.Index(strengthNames, k.value))
		return s.strength >= 0
	case k.key == "ka":
		s.ignored = ignoredSet(k.value)
		return s.ignored == nothing || s.ignored == punctuation
	case k.key == "kr":
		s.scripts = strings.Split(k.value, "-")
		return areScripts(s.scripts)
	case k == keyword{"va", "posix"}:
		s.tailoring = "en-us-u-va-posix"
		return true
	case k.key == "co":
		return s.setVariant(k.value)
	}
	return false
}

func (s *settings) setVariant(name string) bool {
	variant := s.tailoring + "-u-co-" + name
	if tailorings()[variant] {
		s.tailoring = variant
		return true
	}
	return name == "standard" || name == "pinyin" && s.tailoring == "zh"
}

// String returns the canonical form, which is part of the data format: the tailoring, and then keywords after a slash each.
func (s settings) String() string {
	words := []string{s.tailoring}
	add := func(applies bool, word string) {
		if applies {
			words = append(words, word)
		}
	}
	add(s.ignored != nothing, "ka="+string(s.ignored))
	add(s.backwards, "kb")
	add(s.caseLevel, "kc")
	add(s.upperFirst, "kf=upper")
	add(s.numeric, "kn")
	add(s.scripts != nil, "kr="+strings.Join(s.scripts, "-"))
	add(s.strength != tertiary, "ks="+strengthNames[s.strength])
	return strings.Join(words, "/")
}

// readSettings takes only what String has written.
func readSettings(order string) settings {
	words := strings.Split(order, "/")
	s := settings{tailoring: words[0], strength: tertiary, ignored: nothing}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		s.set(keyword{key, value})
	}
	return s
}
