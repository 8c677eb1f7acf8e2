package collation

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func collatorOf(t testing.TB, locale Locale) *Collator {
	rules, err := locale.Rules()
	if err != nil {
		t.Fatal(err)
	}
	return NewCollator(rules)
}

// The lists were sorted by ICU 72 and by glibc 2.36. Words that are joined by = are equal.
func TestOrders(t *testing.T) {
	icu := func(name string) Locale { return Locale{Provider: ICU, ICU: name, Nondeterministic: true} }
	for locale, want := range map[Locale]string{
		icu("en-US"):                   "_b -a 10 9 a A á a-b ab Ab b ß=ß z α я",
		icu("sv"):                      "a z å ä=a\u0308 ö",
		icu("de@collation=phonebook"):  "Goethe Göthe Goldmann",
		icu("da"):                      "A a z æ ø å",
		icu("nb"):                      "a z æ ø å",
		icu("cs"):                      "c cz h ch i",
		icu("ru"):                      "1 а ё я a α",
		icu("fr-CA"):                   "cote côte coté côté",
		icu("und-u-ks-level2"):         "a=A á=Á b",
		icu("und-u-ks-level1"):         "a=A=á ss=ß=SS",
		icu("und-u-ks-level1-kc-true"): "a=á A=Á o=ø",
		icu("en-u-kn"):                 "a0b a1=a01 a2 a10 a10b a100",
		icu("en-u-kf-upper"):           "A a B b",
		icu("en-u-ka-shifted"):         "ab=a-b ac",
		icu("en-u-kr-grek-latn-digit"): "- α a 1 я",
		{Provider: Libc, Collate: "en_US.UTF-8", Ctype: "C"}: "$c 10 1-1 11 -a a a- a+b a-b a_b ab aB Ab ac _b",
	} {
		c := collatorOf(t, locale)
		var previous string
		for i, group := range strings.Fields(want) {
			words := strings.Split(group, "=")
			if i > 0 && c.Compare(previous, words[0]) >= 0 {
				t.Errorf("%v: %s does not sort before %s", locale, previous, words[0])
			}
			if slices.ContainsFunc(words, func(word string) bool { return c.Compare(word, words[0]) != 0 }) {
				t.Errorf("%v: not equal: %s", locale, group)
			}
			previous = words[0]
		}
	}
}

func checkAgreement(t interface{ Fatalf(string, ...any) }, c *Collator, a, b string) {
	compared := cmp.Compare(c.Compare(a, b), 0)
	if byKeys := bytes.Compare(c.AppendKey(nil, a), c.AppendKey(nil, b)); compared != byKeys {
		t.Fatalf("%s: %q and %q compare as %d, but their keys as %d", c.settings, a, b, compared, byKeys)
	}
	if c.deterministic && compared == 0 && a != b {
		t.Fatalf("%s: %q equals %q", c.settings, a, b)
	}
}

func TestKeysAgreeWithComparisons(t *testing.T) {
	collators := []*Collator{collatorOf(t, Locale{Provider: Libc, Collate: "sv_SE", Ctype: "C"})}
	for name := range strings.FieldsSeq("und da cs fr-CA th ja zh ru und-u-ks-level1-kc und-u-ks-level2 hu-u-kn-ka-shifted-ks-identic") {
		collators = append(collators, collatorOf(t, Locale{Provider: ICU, ICU: name, Nondeterministic: len(name) > 2}))
	}
	text := rapid.StringOfN(rapid.RuneFrom([]rune("aAåÅbcChHzsß01 -\x01\u0301\u030a\u0323\u200dяαกเあー中가😀\U000e0100")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		prefix := text.Draw(t, "prefix")
		a, b := prefix+text.Draw(t, "a"), prefix+text.Draw(t, "b")
		for _, c := range collators {
			checkAgreement(t, c, a, b)
		}
	})
}

// TestVersionCoversKeys fails when keys change. Indexes hold them, so Version must then change too.
func TestVersionCoversKeys(t *testing.T) {
	digest := sha256.New()
	for _, builtin := range Builtins() {
		rules, err := builtin.Locale.Rules()
		if err == nil && rules.Order != "" {
			digest.Write(NewCollator(rules).AppendKey(nil, "Ñandú, ch-Åß 10 я中😀"))
		} else if err != nil && builtin.Name != Default {
			t.Errorf("%s: %v", builtin.Name, err)
		}
	}
	const want = "23.15.0.0.1 49b0962484e7e1d0"
	if got := fmt.Sprintf("%s %.8x", Version, digest.Sum(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongTextIsRefused(t *testing.T) {
	err := func() (err error) {
		defer sqlerr.Catch(&err)
		collatorOf(t, Locale{Provider: ICU}).Compare(strings.Repeat("a", MaxTextSize+1), "b")
		return nil
	}()
	if !sqlerr.Is(err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("got %v", err)
	}
}

func FuzzLocale(f *testing.F) {
	const names = "de_DE.UTF-8 sr-Latn-BA @colStrength=primary;colCaseLevel=yes en-u-kr-latn-digit-kn zh-u-co-stroke"
	for name := range strings.FieldsSeq(names) {
		f.Add(name, "Straße 10", "strasse 9")
	}
	f.Fuzz(func(t *testing.T, name, a, b string) {
		for _, locale := range []Locale{{Provider: ICU, ICU: name}, {Provider: Libc, Collate: name, Ctype: name}} {
			rules, err := locale.Rules()
			if err != nil || rules.Order == "" {
				continue
			}
			if ReadRules(rules.String()) != rules || readSettings(rules.Order).String() != rules.Order {
				t.Fatalf("the rules %q do not read back", rules)
			}
			if utf8.ValidString(a) && utf8.ValidString(b) {
				checkAgreement(t, NewCollator(rules), a, b)
			}
		}
	})
}
