package datetime

// MaxPrecision is the number of digits kept after the seconds.
const MaxPrecision = 6

// Fields is the set of fields in an interval's type, such as DAY TO SECOND,
// with the bits that PostgreSQL's grammar gives them.
type Fields int32

// AllFields is the set of an interval that names none.
const AllFields Fields = 0x7fff

const (
	fieldMonth  Fields = 1 << 1
	fieldYear   Fields = 1 << 2
	fieldDay    Fields = 1 << 3
	fieldHour   Fields = 1 << 10
	fieldMinute Fields = 1 << 11
	fieldSecond Fields = 1 << 12
)

var fieldSets = map[Fields]struct {
	suffix string
	last   unit
}{
	AllFields:                             {"", unitSecond},
	fieldYear:                             {" year", unitYear},
	fieldMonth:                            {" month", unitMonth},
	fieldDay:                              {" day", unitDay},
	fieldHour:                             {" hour", unitHour},
	fieldMinute:                           {" minute", unitMinute},
	fieldSecond:                           {" second", unitSecond},
	fieldYear | fieldMonth:                {" year to month", unitMonth},
	fieldDay | fieldHour:                  {" day to hour", unitHour},
	fieldDay | fieldHour | fieldMinute:    {" day to minute", unitMinute},
	fieldHour | fieldMinute:               {" hour to minute", unitMinute},
	fieldHour | fieldMinute | fieldSecond: {" hour to second", unitSecond},
	fieldMinute | fieldSecond:             {" minute to second", unitSecond},

	fieldDay | fieldHour | fieldMinute | fieldSecond: {" day to second", unitSecond},
}

// Valid reports whether SQL can name f. Nothing else takes an invalid set.
func (f Fields) Valid() bool { return fieldSets[f].last != 0 }

// TypeName returns a name such as "interval day to second".
func (f Fields) TypeName() string { return "interval" + fieldSets[f].suffix }

// Restrict drops what is below the last of the fields, and rounds the seconds.
func (i Interval) Restrict(fields Fields, precision int) (Interval, error) {
	if last := fieldSets[fields].last; last != unitSecond {
		return i.truncate(last), nil
	}
	var c checked
	return c.interval(int64(i.Months), int64(i.Days), c.round(i.Micros, precision))
}

// Round keeps that many digits after the seconds.
func (t Timestamp) Round(precision int) (Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	var c checked
	return Timestamp(c.round(int64(t), precision)).Check()
}

// round takes halves away from zero.
func (c *checked) round(micros int64, precision int) int64 {
	step := int64(1)
	for range MaxPrecision - precision {
		step *= 10
	}
	if micros < 0 {
		return c.sub(micros, step/2) / step * step
	}
	return c.add(micros, step/2) / step * step
}
