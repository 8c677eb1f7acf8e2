package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// figure is one line of the results. Most have no target.
type figure struct {
	measure, value string
	target         string
	met            bool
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

// spread gives the median and the range.
func spread(values []float64) string {
	return fmt.Sprintf("%.0f (%.0f to %.0f)", median(values), slices.Min(values), slices.Max(values))
}
