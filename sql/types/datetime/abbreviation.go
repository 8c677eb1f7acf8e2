package datetime

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// offsetAbbreviations lists PostgreSQL's default abbreviations by their minutes
// east of Greenwich. A star marks daylight-saving time.
var offsetAbbreviations = map[int]string{
	-600: "hst taht", //nolint:misspell // Tahiti
	-570: "mart",
	-540: "akst gamt",
	-480: "akdt* pst",
	-420: "mst pdt*",
	-360: "cst galt mdt*",
	-300: "act cdt* cot est pet",
	-240: "amt ast bot edt*",
	-210: "nft nst",
	-180: "adt* bra brt clst* gft pmst pyst* uyt wgt",
	-150: "ndt*",
	-120: "brst* fnt pmdt* uyst* wgst*",
	-60:  "azot egt fnst*",
	0:    "azost* egst* gmt uct ut utc wet z zulu",
	60:   "bst* cet met mez wat wetdst*",
	120:  "bdst* cest* cetdst* eet ist mest* mesz* metdst* sast",
	180:  "eat eest* eetdst* fet idt*",
	210:  "irt",
	240:  "msd* mut ret sct",
	270:  "aft",
	300:  "must* mvt pkt tft tjt uzt",
	345:  "npt",
	360:  "almt bdt btt kgst* pkst* uzst* xjt yekst*",
	390:  "mmt",
	420:  "almst* cxt ict wast",
	480:  "awst bnt bort cct hkt myt pht wadt*",
	525:  "acwst",
	540:  "awsst* jayt jst kst pwt ulast* wdt*",
	570:  "acst cast",
	600:  "aest chut ddut kdt* ligt mpt pgt trut yapt",
	630:  "acdt* acsst* cadt* lhst sadt*",
	660:  "aedt* aesst* pont vut",
	720:  "fjt gilt mht nzst nzt tvt wakt wft",
	765:  "chast",
	780:  "fjst* nzdt* tot",
	825:  "chadt*",
}

// zoneAbbreviations lists those whose offset has changed over the years, by the
// zone that they follow.
var zoneAbbreviations = map[string]string{
	"America/Argentina/Buenos_Aires": "art arst",
	"America/Asuncion":               "pyt",
	"America/Caracas":                "vet",
	"America/Guyana":                 "gyt",
	"America/Santiago":               "clt",
	"Antarctica/Davis":               "davt",
	"Antarctica/Mawson":              "mawt",
	"Asia/Anadyr":                    "anast anat",
	"Asia/Ashgabat":                  "tmt",
	"Asia/Baku":                      "azst azt",
	"Asia/Bishkek":                   "kgt",
	"Asia/Colombo":                   "lkt",
	"Asia/Irkutsk":                   "irkst irkt",
	"Asia/Kamchatka":                 "petst pett",
	"Asia/Krasnoyarsk":               "krast krat",
	"Asia/Magadan":                   "magst magt",
	"Asia/Novosibirsk":               "novst novt",
	"Asia/Omsk":                      "omsst omst",
	"Asia/Singapore":                 "sgt",
	"Asia/Tbilisi":                   "gest get",
	"Asia/Ulaanbaatar":               "ulat",
	"Asia/Vladivostok":               "vlast vlat",
	"Asia/Yakutsk":                   "yakst yakt",
	"Asia/Yekaterinburg":             "yekt",
	"Asia/Yerevan":                   "amst",
	"Atlantic/Stanley":               "fkst fkt",
	"Australia/Lord_Howe":            "lhdt",
	"Europe/Moscow":                  "msk",
	"Europe/Volgograd":               "volt",
	"Indian/Chagos":                  "iot",
	"Pacific/Easter":                 "easst east",
	"Pacific/Fakaofo":                "tkt",
	"Pacific/Kiritimati":             "lint",
	"Pacific/Kosrae":                 "kost",
	"Pacific/Niue":                   "nut",
	"Pacific/Rarotonga":              "ckt",
}

// abbreviation has either a fixed zone or the name of one to follow.
type abbreviation struct {
	fixed    *time.Location
	daylight bool
	follows  string
}

var abbreviations = func() map[string]abbreviation {
	byName := map[string]abbreviation{}
	for minutes, names := range offsetAbbreviations {
		for name := range strings.FieldsSeq(names) {
			name, daylight := strings.CutSuffix(name, "*")
			byName[name] = abbreviation{fixed: time.FixedZone("", minutes*60), daylight: daylight}
		}
	}
	for zone, names := range zoneAbbreviations {
		for name := range strings.FieldsSeq(names) {
			byName[name] = abbreviation{follows: zone}
		}
	}
	return byName
}()

// Abbreviations yields each in order, with whether it is one for daylight saving time.
func Abbreviations() iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, name := range slices.Sorted(maps.Keys(abbreviations)) {
			if !yield(name, abbreviations[name].daylight) {
				return
			}
		}
	}
}

// LookupZone finds the zone of an abbreviation, an IANA name or a POSIX offset,
// in any letter case.
func LookupZone(name string) (*time.Location, error) {
	found := abbreviations[strings.ToLower(name)]
	if found.fixed != nil {
		return found.fixed, nil
	}
	return namedZone(cmp.Or(found.follows, name))
}

// LookupZoneIn is LookupZone for converting a time in a given year. It knows that
// MSK never meant Moscow's summer time, though it was an hour later for a while.
func LookupZoneIn(name string, year int) (*time.Location, error) {
	if strings.EqualFold(name, "msk") && (year < 2011 || year > 2014) {
		return time.FixedZone("", 3*60*60), nil
	}
	return LookupZone(name)
}
