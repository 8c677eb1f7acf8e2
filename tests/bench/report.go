package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
	"time"
)

// figure is one line of the results. Most have no target.
type figure struct {
	measure, value string
	target         string
	met            bool
}

// share is a figure that must reach a fraction of another.
func share(measure string, got, target float64) figure {
	return figure{measure, fmt.Sprintf("%.1f%%", 100*got), fmt.Sprintf("at least %.0f%%", 100*target), got >= target}
}

// multiple is a figure that must be some times another.
func multiple(measure string, got, target float64) figure {
	return figure{measure, fmt.Sprintf("%.1fx", got), fmt.Sprintf("at least %.0fx", target), got >= target}
}

// table prints figures as Markdown, for docs/benchmarks.md.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table {
	t := table{tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)}
	t.row("Workload", "Measure", "Result", "Target")
	t.row("---", "---", "---", "---")
	return t
}

func (t table) add(workload string, figures []figure) {
	for _, f := range figures {
		switch {
		case f.met:
			f.target += ": met"
		case f.target != "":
			f.target += ": MISSED"
		}
		t.row(workload, f.measure, f.value, f.target)
	}
}

func (t table) row(workload, measure, result, target string) {
	fmt.Fprintf(t, "| %s\t| %s\t| %s\t| %s\t|\n", workload, measure, result, target)
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// p99 is the least value that 99 in 100 do not exceed.
func p99(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*99-1)/100]
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }

// spread gives the median and the range, with a decimal if they are small.
func spread(values []float64) string {
	format := "%.0f (%.0f to %.0f)"
	if median(values) < 100 {
		format = "%.1f (%.1f to %.1f)"
	}
	return fmt.Sprintf(format, median(values), slices.Min(values), slices.Max(values))
}
