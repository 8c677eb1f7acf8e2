package textsearch

import (
	"cmp"
	"context"
	"embed"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

//go:embed stop
var stopLists embed.FS

// Configuration turns tokens into lexemes. It has one dictionary for words, and only lowers the case of the rest.
type Configuration struct {
	Name string
	OID  int64
	// stem is nil for simple.
	stem      func(*snowballstem.Env) bool
	stopWords func() map[string]bool
}

// Configurations lists them all.
var Configurations = []*Configuration{
	newConfiguration(3748, "simple", nil),
	newConfiguration(13152, "arabic", arabic.Stem),
	newConfiguration(13160, "danish", danish.Stem),
	newConfiguration(13162, "dutch", dutch.Stem),
	newConfiguration(13164, "english", english.Stem),
	newConfiguration(13166, "finnish", finnish.Stem),
	newConfiguration(13168, "french", french.Stem),
	newConfiguration(13170, "german", german.Stem),
	newConfiguration(13176, "hungarian", hungarian.Stem),
	newConfiguration(13180, "irish", irish.Stem),
	newConfiguration(13182, "italian", italian.Stem),
	newConfiguration(13188, "norwegian", norwegian.Stem),
	newConfiguration(13190, "portuguese", portuguese.Stem),
	newConfiguration(13192, "romanian", romanian.Stem),
	newConfiguration(13194, "russian", russian.Stem),
	newConfiguration(13198, "spanish", spanish.Stem),
	newConfiguration(13200, "swedish", swedish.Stem),
	newConfiguration(13202, "tamil", tamil.Stem),
	newConfiguration(13204, "turkish", turkish.Stem),
}

// missingLanguages are the others that PostgreSQL has.
var missingLanguages = strings.Fields("armenian basque catalan greek hindi indonesian lithuanian nepali serbian yiddish")

func newConfiguration(oid int64, name string, stem func(*snowballstem.Env) bool) *Configuration {
	return &Configuration{Name: name, OID: oid, stem: stem, stopWords: sync.OnceValue(func() map[string]bool {
		list, _ := stopLists.ReadFile("stop/" + name + ".txt") // which some languages lack
		words := map[string]bool{}
		for word := range strings.FieldsSeq(string(list)) {
			words[word] = true
		}
		return words
	})}
}

// Dictionary returns the OID and the name of the configuration's dictionary for words.
func (c *Configuration) Dictionary() (oid int64, name string) {
	if c.stem == nil {
		return simpleDictionary, c.Name
	}
	return c.OID - 1, c.Name + "_stem"
}

// Mapping yields the number of each kind of token that is indexed, with the OID of its dictionary.
func (c *Configuration) Mapping() iter.Seq2[int, int64] {
	return func(yield func(int, int64) bool) {
		for kind := asciiWord; kind <= entity; kind++ {
			dictionary := int64(simpleDictionary)
			if kind.isStemmed() {
				dictionary, _ = c.Dictionary()
			}
			if kind.isIndexed() && !yield(int(kind), dictionary) {
				return
			}
		}
	}
}

const simpleDictionary = 3765

func (c *Configuration) itself() (oid int64, name string) { return c.OID, c.Name }

// UnaccentOID and UnaccentName are those of the dictionary of the extension unaccent.
const UnaccentOID, UnaccentName = 4990, "unaccent"

// The types regconfig and regdictionary. All their objects are built in, so they need no catalog.
var (
	ConfigurationType = defineNamed(3734, 3735, "regconfig", "configuration", namesOf((*Configuration).itself))
	DictionaryType    = defineNamed(3769, 3770, "regdictionary", "dictionary", dictionaryNames())
)

func namesOf(identify func(*Configuration) (int64, string)) map[int64]string {
	names := map[int64]string{}
	for _, c := range Configurations {
		oid, name := identify(c)
		names[oid] = name
	}
	return names
}

func dictionaryNames() map[int64]string {
	names := namesOf((*Configuration).Dictionary)
	names[UnaccentOID] = UnaccentName
	return names
}

func defineNamed(oid, arrayOID uint32, name, kind string, names map[int64]string) typed.Type[int64] {
	parse := func(_ *types.Env, text string) int64 {
		if number, err := strconv.ParseUint(text, 10, 32); err == nil {
			return int64(number)
		}
		written := strings.Trim(strings.ToLower(text[strings.LastIndexByte(text, '.')+1:]), `" `)
		for oid, name := range names {
			if name == written {
				return oid
			}
		}
		if slices.Contains(missingLanguages, strings.TrimSuffix(written, "_stem")) {
			sqlerr.Abort(sqlerr.Unsupported("the text search %s %s", kind, written))
		}
		typed.Fail(sqlerr.UndefinedObject, "text search %s \"%s\" does not exist", kind, text)
		return 0
	}
	t := types.Type{
		OID: oid, ArrayOID: arrayOID, Name: name, Size: 4, Category: types.CategoryNumeric,
		Ordered: true, OperatorClass: "oid_ops", RoutinePrefix: name,
	}
	return typed.Integer(nil).Define(t, typed.Forms[int64]{
		Parse:  parse,
		Format: func(_ *types.Env, oid int64) string { return cmp.Or(names[oid], strconv.FormatInt(oid, 10)) },
		Decode: func(r *typed.Reader) int64 { return int64(uint32(r.Int32())) },
		Encode: func(dst []byte, oid int64) []byte { return typed.AppendInt32(dst, int(oid)) },
	})
}

func find(oid int64, kind string, identify func(*Configuration) (int64, string)) *Configuration {
	for _, c := range Configurations {
		if own, _ := identify(c); own == oid {
			return c
		}
	}
	typed.Fail(sqlerr.UndefinedObject, "text search %s with OID %d does not exist", kind, oid)
	return nil
}

func configurationOf(v types.Value) *Configuration {
	return find(v.Int(), "configuration", (*Configuration).itself)
}

// defaultConfiguration is that of default_text_search_config.
func defaultConfiguration(env *types.Env) *Configuration {
	return configurationOf(typed.Must(ConfigurationType.Parse(env, cmp.Or(env.Search, types.DefaultSearch).Configuration)))
}

// maxStemmed is the length past which a word is left as it is.
const maxStemmed = 1000

// lexize returns "" for a stop word.
func (c *Configuration) lexize(word string) string {
	word = ctype.Unicode.Lower(word)
	if c.stem == nil || len(word) > maxStemmed {
		return word
	}
	if c.stopWords()[word] {
		return ""
	}
	env := snowballstem.NewEnv(word)
	c.stem(env)
	return env.Current()
}

// lexeme returns "" for a stop word, and reports false for a token that takes no position.
func (c *Configuration) lexeme(t token) (_ string, counts bool) {
	if !t.kind.isIndexed() || len(t.text) > MaxLexemeBytes {
		return "", false
	}
	if t.kind.isStemmed() {
		return c.lexize(t.text), true
	}
	return ctype.Unicode.Lower(t.text), true
}

// lexemes yields those of a text, each with the number of its word.
func (c *Configuration) lexemes(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		number := 0
		for t := range tokens(text) {
			lexeme, counts := c.lexeme(t)
			if counts {
				number++
			}
			if lexeme != "" && !yield(lexeme, number) {
				return
			}
		}
	}
}

// toVector leaves a gap between one text and the next, so that no phrase spans them.
func (c *Configuration) toVector(cancel context.Context, texts ...string) Vector {
	all, start := lexemes{}, 0
	for _, text := range texts {
		next := start
		for lexeme, number := range c.lexemes(text) {
			typed.Poll(cancel, number)
			if len(all[lexeme]) < MaxPositions-1 {
				all[lexeme] = append(all[lexeme], positionOf(start+number, 0))
			}
			if len(all) > MaxVectorBytes {
				return all.vector() // which fails
			}
			next = start + number + 1
		}
		start = next
	}
	return all.vector()
}
