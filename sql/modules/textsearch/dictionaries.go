package textsearch

import (
	"embed"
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
	"github.com/eddydb/eddy/sql/modules/unaccent"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

//go:embed stop
var stopLists embed.FS

// Dictionary turns a word into a lexeme.
type Dictionary struct {
	OID  schema.ID
	Name string
	// stem is nil but for a language.
	stem      func(*snowballstem.Env) bool
	stopWords func() map[string]bool
}

// Simple only lowers the case. Unaccent is an extension's, and hands what it has changed to the next dictionary.
var Simple, Unaccent = &Dictionary{OID: 3765, Name: "simple"}, &Dictionary{OID: unaccent.DictionaryOID, Name: "unaccent"}

const stemSuffix = "_stem"

// Stemmers has one for each language.
var Stemmers = []*Dictionary{
	newStemmer(13151, "arabic", arabic.Stem),
	newStemmer(13159, "danish", danish.Stem),
	newStemmer(13161, "dutch", dutch.Stem),
	newStemmer(13163, "english", english.Stem),
	newStemmer(13165, "finnish", finnish.Stem),
	newStemmer(13167, "french", french.Stem),
	newStemmer(13169, "german", german.Stem),
	newStemmer(13175, "hungarian", hungarian.Stem),
	newStemmer(13179, "irish", irish.Stem),
	newStemmer(13181, "italian", italian.Stem),
	newStemmer(13187, "norwegian", norwegian.Stem),
	newStemmer(13189, "portuguese", portuguese.Stem),
	newStemmer(13191, "romanian", romanian.Stem),
	newStemmer(13193, "russian", russian.Stem),
	newStemmer(13197, "spanish", spanish.Stem),
	newStemmer(13199, "swedish", swedish.Stem),
	newStemmer(13201, "tamil", tamil.Stem),
	newStemmer(13203, "turkish", turkish.Stem),
}

// missingLanguages are the others that PostgreSQL has.
var missingLanguages = strings.Fields("armenian basque catalan greek hindi indonesian lithuanian nepali serbian yiddish")

func newStemmer(oid schema.ID, language string, stem func(*snowballstem.Env) bool) *Dictionary {
	return &Dictionary{OID: oid, Name: language + stemSuffix, stem: stem, stopWords: sync.OnceValue(func() map[string]bool {
		list, _ := stopLists.ReadFile("stop/" + language + ".txt") // which some languages lack
		words := map[string]bool{}
		for word := range strings.FieldsSeq(string(list)) {
			words[word] = true
		}
		return words
	})}
}

var dictionaries = func() map[schema.ID]*Dictionary {
	byOID := map[schema.ID]*Dictionary{Simple.OID: Simple, Unaccent.OID: Unaccent}
	for _, d := range Stemmers {
		byOID[d.OID] = d
	}
	return byOID
}()

// maxStemmed is the length past which a word is left as it is.
const maxStemmed = 1000

// lexize returns "" for a stop word.
func (d *Dictionary) lexize(word string) string {
	if d == Unaccent {
		return unaccent.Strip(word)
	}
	word = ctype.Unicode.Lower(word)
	if d.stem == nil || len(word) > maxStemmed {
		return word
	}
	if d.stopWords()[word] {
		return ""
	}
	env := snowballstem.NewEnv(word)
	d.stem(env)
	return env.Current()
}

func lexize(oid int64, word string) types.Value {
	d := dictionaries[schema.ID(oid)]
	if d == nil {
		typed.Fail(sqlerr.UndefinedObject, "text search dictionary with OID %d does not exist", oid)
	}
	lexeme := d.lexize(word)
	if d == Unaccent && lexeme == word {
		return types.Null
	}
	return typed.Texts.Put([]string{lexeme}[:min(len(lexeme), 1)])
}
