package regex

import (
	"context"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func randomPattern(random *rand.Rand, depth int) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var pattern string
	for range 1 + random.IntN(3) {
		atom := pick("a", "b", "é", ".", "[^a]")
		if depth > 0 && random.IntN(3) == 0 {
			atom = "(" + randomPattern(random, depth-1) + pick("", "|"+randomPattern(random, depth-1)) + ")"
		}
		pattern += pick("", "", "", "", "", "^", "$") + atom + pick("", "", "*", "+", "?", "{2}", "{1,2}")
	}
	return pattern
}

// Go's engine agrees on the whole match of a greedy pattern, though not on its groups.
func TestWholeMatchIsLeftmostLongest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		source, text := randomPattern(random, 2), ""
		for range random.IntN(8) {
			text += []string{"a", "b", "é"}[random.IntN(3)]
		}
		pattern, err := Compile(source, Options{})
		if err != nil {
			t.Fatal(source, err)
		}
		var got []int
		err = pattern.Each(t.Context(), text, 0, true, func(match []Span) bool {
			got = []int{match[0].Start, match[0].End}
			return false
		})
		if want := regexp.MustCompilePOSIX(source).FindStringIndex(text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s in %q: got %v, %v, want %v", source, text, got, err, want)
		}
	}
}

func TestWorkGrowsWithTheText(t *testing.T) {
	const size = 20_000
	for _, source := range []string{`(a+)+b`, `(a|aa)*$`, `(.*)(.*)(a.*)$`, `(?=.*a$)(?<!b.*)c`, `^(a+?)*$`} {
		pattern, err := Compile(source, Options{})
		if err != nil {
			t.Fatal(source, err)
		}
		m := pattern.matcher(t.Context(), strings.Repeat("a", size))
		surveying := m.steps
		m.find(0, true)
		if surveying+m.steps > 200*size {
			t.Errorf("%s took %d steps on %d bytes", source, surveying+m.steps, size)
		}
	}
}

func TestPatternsPastTheLimitsAreRefused(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", MaxPatternDepth+1) + strings.Repeat(")", MaxPatternDepth+1),
		"(((a{255}){255}){255}){255}",
		strings.Repeat("(", 100) + "a" + strings.Repeat(")+", 100),
	} {
		if _, err := Compile(source, Options{}); !errors.Is(err, errTooComplex) {
			t.Errorf("%.30s: got %v", source, err)
		}
	}
}

func TestBackReferencesEnd(t *testing.T) {
	pattern, err := Compile(`^(a*)(a*)(a*)\1\2\3b$`, Options{})
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("a", 501) + "b"
	m := pattern.matcher(t.Context(), text)
	m.steps = MaxBackReferenceSteps - 1_000_000 // to keep the test quick
	if m.attempt(pattern.root, Span{0, len(text)}) || !sqlerr.Is(m.err, sqlerr.ProgramLimitExceeded) {
		t.Errorf("got %v", m.err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := pattern.Matches(cancelled, text); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
}
