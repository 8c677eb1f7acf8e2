package settings

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// tuning returns the settings by which applications steer PostgreSQL's planner, its vacuum
// and its use of memory. They change no result, so they are checked and kept, and have no effect.
func tuning() []definition {
	workers := between(0, 1024)
	list := []definition{
		{"work_mem", "4MB", applyMemory, silent},
		{"maintenance_work_mem", "64MB", applyMemory, silent},
		{"max_parallel_workers_per_gather", "2", workers, silent},
		{"max_parallel_maintenance_workers", "2", workers, silent},
		{"default_statistics_target", "100", between(1, 10000), silent},
		{"vacuum_cost_delay", "0", timeout(func(*Values, time.Duration) {}), silent},
		{"join_collapse_limit", "8", between(1, math.MaxInt32), silent},
		{"from_collapse_limit", "8", between(1, math.MaxInt32), silent},
		{"random_page_cost", "4", applyCost, silent},
		{"seq_page_cost", "1", applyCost, silent},
		{"constraint_exclusion", "partition", choice("partition", "on", "off"), silent},
		{"enable_partitionwise_aggregate", "off", boolean(nil), silent},
		{"enable_partitionwise_join", "off", boolean(nil), silent},
		{"plan_cache_mode", "auto", choice("auto", "force_generic_plan", "force_custom_plan"), silent},
	}
	methods := []string{
		"bitmapscan", "gathermerge", "hashagg", "hashjoin", "incremental_sort", "indexonlyscan", "indexscan",
		"material", "memoize", "mergejoin", "nestloop", "partition_pruning", "seqscan", "sort", "tidscan",
	}
	for _, method := range methods {
		list = append(list, definition{"enable_" + method, "on", boolean(nil), silent})
	}
	return list
}

func between(low, high int) applier {
	return func(_ *Values, name, value string) (string, error) {
		_, canonical, err := parseInteger(name, value, low, high)
		return canonical, err
	}
}

var (
	memoryAmount = regexp.MustCompile(`^\s*([0-9]+(?:\.[0-9]*)?)\s*(B|kB|MB|GB|TB)?\s*$`)
	memoryUnits  = []string{"kB", "MB", "GB", "TB"}
	kilobytesIn  = map[string]float64{"B": 1.0 / 1024, "": 1, "kB": 1, "MB": 1 << 10, "GB": 1 << 20, "TB": 1 << 30}
)

// applyMemory returns an amount in the largest unit that divides it.
func applyMemory(_ *Values, name, value string) (string, error) {
	parts := memoryAmount.FindStringSubmatch(value)
	if parts == nil {
		return "", errInvalid(name, value)
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // too many digits give infinity
	kilobytes := math.RoundToEven(count * kilobytesIn[parts[2]])
	if kilobytes < 64 || kilobytes > math.MaxInt32 {
		return "", errOutOfRange(name, value)
	}
	amount, unit := int(kilobytes), 0
	for ; amount%1024 == 0 && unit < len(memoryUnits)-1; unit++ {
		amount /= 1024
	}
	return strconv.Itoa(amount) + memoryUnits[unit], nil
}

func applyCost(_ *Values, name, value string) (string, error) {
	cost, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsNaN(cost) {
		return "", errInvalid(name, value)
	}
	if cost < 0 || math.IsInf(cost, 0) {
		return "", errOutOfRange(name, value)
	}
	return strconv.FormatFloat(cost, 'g', 6, 64), nil
}

func errOutOfRange(name, value string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "%s is outside the valid range for parameter \"%s\"", value, name)
}
