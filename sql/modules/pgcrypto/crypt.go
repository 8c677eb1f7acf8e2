package pgcrypto

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/blowfish" //nolint:staticcheck // it is deprecated as a cipher, and bcrypt is built on it

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The libraries for bcrypt and MD5-crypt choose their own salts, and crypt must use the one that it is given.

const (
	minCost, defaultCost, maxCost = 4, 6, 31

	md5Prefix, md5Rounds, md5SaltLength = "$1$", 1000, 8
	cryptAlphabet                       = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

var (
	bcryptEncoding = base64.NewEncoding("./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789").WithPadding(base64.NoPadding)
	bcryptSetting  = regexp.MustCompile(`^\$2[aby]\$(0[4-9]|[12]\d|3[01])\$([./A-Za-z\d]{22})`)

	errDES = sqlerr.Unsupported("a DES password hash").WithHint("Use gen_salt('bf').")
)

// newSalt takes 0 for the algorithm's usual rounds.
func newSalt(algorithm string, rounds int64) string {
	switch strings.ToLower(algorithm) {
	case "bf":
		if cost := cmp.Or(rounds, defaultCost); minCost <= cost && cost <= maxCost {
			return fmt.Sprintf("$2a$%02d$%s", cost, bcryptEncoding.EncodeToString(randomBytes(16)))
		}
	case "md5":
		if rounds == 0 || rounds == md5Rounds {
			return md5Prefix + bcryptEncoding.EncodeToString(randomBytes(md5SaltLength*6/8))
		}
	case "des", "xdes":
		sqlerr.Abort(errDES)
	default:
		typed.Fail(sqlerr.InvalidParameterValue, "gen_salt: Unknown salt algorithm")
	}
	typed.Fail(sqlerr.InvalidParameterValue, "gen_salt: Incorrect number of rounds")
	return ""
}

func crypt(ctx *functions.Context, args []types.Value) string {
	password, salt := args[0].Str(), args[1].Str()
	if setting := bcryptSetting.FindStringSubmatch(salt); setting != nil {
		cost := typed.Must(strconv.Atoi(setting[1]))
		raw := typed.Must(bcryptEncoding.DecodeString(setting[2]))
		return salt[:len("$2a$00$")] + bcryptEncoding.EncodeToString(raw) + bcrypt(ctx.Cancel, password, raw, cost)
	}
	if rest, isMD5 := strings.CutPrefix(salt, md5Prefix); isMD5 {
		rest, _, _ = strings.Cut(rest, "$")
		rest = strings.ToValidUTF8(rest[:min(len(rest), md5SaltLength)], "")
		return md5Prefix + rest + "$" + md5Crypt(ctx.Cancel, password, rest)
	}
	if len(salt) < 2 || salt[0] == '$' {
		typed.Fail(sqlerr.InvalidParameterValue, "invalid salt")
	}
	sqlerr.Abort(errDES)
	return ""
}

func bcrypt(cancel context.Context, password string, salt []byte, cost int) string {
	key := append([]byte(password), 0)
	cipher := typed.Must(blowfish.NewSaltedCipher(key, salt))
	for round := range 1 << cost {
		typed.Poll(cancel, round)
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return bcryptEncoding.EncodeToString(text[:len(text)-1])
}

func md5Crypt(cancel context.Context, password, salt string) string {
	alternate := sum(md5.New(), password, salt, password)
	parts := []string{password, md5Prefix, salt, strings.Repeat(alternate, len(password)/md5.Size+1)[:len(password)]}
	for bits := len(password); bits > 0; bits >>= 1 {
		parts = append(parts, [2]string{password[:1], "\x00"}[bits&1])
	}
	digest := sum(md5.New(), parts...)
	for round := range md5Rounds {
		sqlerr.AbortIfDone(cancel)
		ends := [2]string{digest, password}
		digest = sum(md5.New(), ends[round&1], strings.Repeat(salt, min(round%3, 1)), strings.Repeat(password, min(round%7, 1)),
			ends[1-round&1])
	}
	var text []byte
	for _, group := range [][]int{{0, 6, 12}, {1, 7, 13}, {2, 8, 14}, {3, 9, 15}, {4, 10, 5}, {11}} {
		bits := 0
		for _, position := range group {
			bits = bits<<8 | int(digest[position])
		}
		for range len(group) + 1 {
			text = append(text, cryptAlphabet[bits&63])
			bits >>= 6
		}
	}
	return string(text)
}
