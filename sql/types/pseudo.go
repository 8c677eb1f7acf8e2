package types

// The types that no column has.
var (
	// Unknown is the type of a quoted literal or NULL until its use decides.
	Unknown = defineString(Type{
		OID: 705, Name: "unknown", Size: -2, Category: CategoryUnknown,
		Layout: Layout{Length: -2, Align: 'c', Storage: 'p'}, RoutinePrefix: "unknown",
	})
	// Any marks an argument that may have any type. No value has it.
	Any = definePlaceholder(Type{OID: 2276, Name: "any", SQLName: `"any"`, Size: 4})
	// Trigger is the result of a function that only a trigger can call. No value has it.
	Trigger = definePlaceholder(Type{OID: 2279, Name: "trigger", Size: 4})

	// Void is the result of a function that has none. It is an empty string.
	Void = Define(Type{
		OID: 2278, Name: "void", Size: 4, Category: CategoryPseudo, StableText: true,
		Parse:        func(*Env, string) (Value, error) { return NewString(""), nil },
		AppendText:   appendVerbatim,
		DecodeBinary: func(data []byte) (Value, error) { return NewString(""), checkBinarySize(data, 0) },
		AppendBinary: func(dst []byte, _ Value) []byte { return dst },
		AppendJSON:   func(_ *Env, dst []byte, _ Value) []byte { return append(dst, `""`...) },
	})
)
