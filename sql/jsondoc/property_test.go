package jsondoc_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/jsondoc"
)

var names = []string{"", "a", "b", "aa", "é", `"`, `\`, "}", ", ", "\n", strings.Repeat("[", 300)}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomNumber(r *rand.Rand) string {
	return pick(r, "", "-") + pick(r, "0", "1", "10", "12") + pick(r, "", ".0", ".05", ".50") + pick(r, "", "e1", "E-2", "e+0")
}

func randomTree(r *rand.Rand, depth int) any {
	switch kind := r.IntN(4); {
	case depth == 0 || kind == 0:
		return pick[any](r, nil, true, false, pick(r, names...), json.Number(randomNumber(r)))
	case kind == 1:
		array := []any{}
		for range r.IntN(4) {
			array = append(array, randomTree(r, depth-1))
		}
		return array
	}
	object := map[string]any{}
	for range r.IntN(4) {
		object[pick(r, names...)] = randomTree(r, depth-1)
	}
	return object
}

func canonical(t *testing.T, text string) string {
	t.Helper()
	if err := jsondoc.Check(text); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	result, err := jsondoc.Of(text).Canonical()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

func written(tree any) string {
	text, _ := json.MarshalIndent(tree, " ", "\t")
	return string(text)
}

func decoded(text string) (tree any) {
	if err := json.Unmarshal([]byte(text), &tree); err != nil {
		return err
	}
	return tree
}

func TestCanonicalFormKeepsTheMeaning(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		text := written(randomTree(r, 4))
		once := canonical(t, text)
		pretty, _ := jsondoc.Of(once).Pretty()
		if !reflect.DeepEqual(decoded(text), decoded(once)) || canonical(t, once) != once || canonical(t, pretty) != once {
			t.Fatalf("%s became %s and %s", text, once, pretty)
		}
		if document := jsondoc.Of(once); !document.Contains(t.Context(), document) {
			t.Fatalf("%s does not contain itself", once)
		}
	}
}

func TestNumbersSortByValue(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		a, b := randomNumber(r), randomNumber(r)
		x, _ := new(big.Rat).SetString(a)
		y, _ := new(big.Rat).SetString(b)
		if got := jsondoc.Compare(canonical(t, a), canonical(t, b)); got != x.Cmp(y) {
			t.Fatalf("%s and %s compare as %d", a, b, got)
		}
	}
}

func TestKeysAreEqualOnlyForEqualDocuments(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 5000 {
		a, b := canonical(t, written(randomTree(r, 2))), canonical(t, written(randomTree(r, 2)))
		if bytes.HasPrefix(jsondoc.AppendKey(nil, a), jsondoc.AppendKey(nil, b)) != reflect.DeepEqual(decoded(a), decoded(b)) {
			t.Fatalf("%s and %s", a, b)
		}
	}
}

// editTree sets or deletes a random part of a container, and returns its path.
func editTree(r *rand.Rand, tree any, action jsondoc.Action) (edited any, path []string) {
	descend := func(part any) (any, []string) {
		if r.IntN(4) == 0 {
			return part, nil
		}
		return editTree(r, part, action)
	}
	switch container := tree.(type) {
	case map[string]any:
		name := pick(r, names...)
		container[name], path = descend(container[name])
		if path == nil {
			container[name] = "new"
			if action == jsondoc.Delete {
				delete(container, name)
			}
		}
		return container, append([]string{name}, path...)
	case []any:
		i := r.IntN(len(container) + 1)
		if i == len(container) {
			container = append(container, nil)
		}
		container[i], path = descend(container[i])
		if path == nil {
			container[i] = "new"
			if action == jsondoc.Delete {
				container = append(container[:i], container[i+1:]...)
			}
		}
		return container, append([]string{strconv.Itoa(i)}, path...)
	}
	return tree, nil
}

func TestEditsMatchThoseOfATree(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 3000 {
		tree, action := randomTree(r, 4), pick(r, jsondoc.Set, jsondoc.Delete, jsondoc.Assign)
		before := canonical(t, written(tree))
		tree, path := editTree(r, tree, action)
		got, err := jsondoc.Edit{Action: action, Path: path, Value: `"new"`}.Apply(before)
		if want := canonical(t, written(tree)); err != nil || got != want {
			t.Fatalf("action %d at %q in %s: got %s, %v, want %s", action, path, before, got, err, want)
		}
	}
}

func TestFindingAPartAllocatesNothing(t *testing.T) {
	var members []string
	for i := range 1000 {
		members = append(members, fmt.Sprintf(`"k%d": [{"a": "x"}, %d]`, i, i))
	}
	document, path := jsondoc.Of("{"+strings.Join(members, ", ")+"}"), []string{"k999", "-1"}
	for _, isCanonical := range []bool{false, true} {
		var found jsondoc.Value
		allocations := testing.AllocsPerRun(3, func() { found = document.Follow(path, isCanonical) })
		if allocations != 0 || found.Text != "999" {
			t.Errorf("found %q with %v allocations", found.Text, allocations)
		}
	}
}

func TestEditsKeepToTheLimits(t *testing.T) {
	for _, path := range [][]string{{"2000000000"}, {"0", "2000000000"}, strings.Split(strings.Repeat("0", jsondoc.MaxJSONDepth+1), "")} {
		if _, err := (jsondoc.Edit{Action: jsondoc.Assign, Path: path, Value: "1"}).Apply("[]"); err == nil {
			t.Errorf("a path of %d steps was not refused", len(path))
		}
	}
}

// checkSameParts walks a document with and without its outline.
func checkSameParts(t *testing.T, plain, outlined jsondoc.Value, isCanonical bool) {
	t.Helper()
	if plain.Text != outlined.Text {
		t.Fatalf("the outline leads to %s, and the text to %s", outlined.Text, plain.Text)
	}
	switch {
	case !plain.Exists():
	case plain.Kind() == jsondoc.Object:
		for _, name := range names {
			checkSameParts(t, plain.Field(name, isCanonical), outlined.Field(name, isCanonical), isCanonical)
		}
	case plain.Kind() == jsondoc.Array:
		elements := slices.Collect(outlined.Elements())
		if len(elements) != plain.Len() || outlined.Len() != plain.Len() {
			t.Fatalf("%s has %d elements by its outline", plain.Text, outlined.Len())
		}
		for i, element := range elements {
			checkSameParts(t, plain.Element(i), element, isCanonical)
		}
		for _, i := range []int{0, -1, len(elements), -len(elements) - 1} {
			checkSameParts(t, plain.Element(i), outlined.Element(i), isCanonical)
		}
	}
}

func TestAnOutlineLeadsToTheSameParts(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for round := range 1000 {
		tree := randomTree(r, 4)
		if round%100 == 0 { // its offsets take four bytes
			tree = []any{strings.Repeat("x", 70_000), tree, tree}
		}
		text := written(tree)
		checkSameParts(t, jsondoc.Of(text), jsondoc.Of(text).Outlined(), false)
		text = canonical(t, text)
		checkSameParts(t, jsondoc.Of(text), jsondoc.WithOutline(text, jsondoc.Outline(text)), true)
	}
}
