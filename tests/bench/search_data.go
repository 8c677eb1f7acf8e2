package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// corpus makes texts and documents. The same seed gives the same ones.
type corpus struct {
	*rand.Rand
	ranks *rand.Zipf
}

const (
	vocabularySize = 50_000
	wordsInArticle = 20
)

func newCorpus(seed int) corpus {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	return corpus{random, rand.NewZipf(random, 1.1, 10, vocabularySize-1)}
}

// wordNumbered spells a number in syllables, as a word of 4 to 9 letters.
func wordNumbered(n int) string {
	const consonants, vowels = "bcdfghklmnprstvz", "aeiou"
	random := rand.New(rand.NewPCG(uint64(n), 2))
	word := make([]byte, 4+random.IntN(6))
	for i := range word {
		letters := []string{consonants, vowels}[i%2]
		word[i] = letters[random.IntN(len(letters))]
	}
	return string(word)
}

// article has a few words very often and most words seldom, as prose does.
func (c corpus) article() string {
	words := make([]string, wordsInArticle)
	for i := range words {
		words[i] = wordNumbered(int(c.ranks.Uint64()))
	}
	return strings.Join(words, " ")
}

// wordSearch asks for one of the 30 commonest words and one of the next 1,000.
func (c corpus) wordSearch() string {
	return wordNumbered(c.IntN(30)) + " & " + wordNumbered(30+c.IntN(1000))
}

func (c corpus) surname() string {
	return wordNumbered(c.IntN(vocabularySize)) + wordNumbered(c.IntN(100))[:2]
}

func (c corpus) name() string { return wordNumbered(c.IntN(1000)) + " " + c.surname() }

func (c corpus) nameSearch() string { return "%" + c.surname()[:6] + "%" }

func (c corpus) event() string {
	const form = `{"kind": "k%d", "account": %d, "ok": %t, "page": "/%s", "tags": ["t%d", "t%d"], "client": {"os": "o%d", "build": %d}}`
	return fmt.Sprintf(form, c.IntN(20), c.IntN(10_000), c.IntN(10) > 0, wordNumbered(int(c.ranks.Uint64())), c.IntN(500), c.IntN(500),
		c.IntN(5), c.IntN(200))
}

func (c corpus) eventSearch() string {
	return fmt.Sprintf(`{"kind": "k%d", "tags": ["t%d"]}`, c.IntN(20), c.IntN(500))
}
