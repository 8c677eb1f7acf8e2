package functions

import "sync"

// builtinModules is the one list of what is built in. Where two overloads fit a call exactly, the earlier is taken.
func builtinModules() []Module {
	return []Module{
		addAdvisoryLockFunctions,
		addAggregates,
		addArrayBuildFunctions,
		addArraySearchFunctions,
		addArrayShapeFunctions,
		addArrayStringsFunctions,
		addBackendFunctions,
		addByteaFunctions,
		addByteaEncodeFunctions,
		addChangeLogFunctions,
		addCharacterFunctions,
		addClockFunctions,
		addCollationFunctions,
		addComparisons,
		addDateFunctions,
		addEnumFunctions,
		addExtract,
		addFloatFunctions,
		addFormattingFunctions,
		addHashFunctions,
		addInfoFunctions,
		addIntegerFunctions,
		addIntervalFunctions,
		addJSONAggregates,
		addJSONBuildFunctions,
		addJSONExpandFunctions,
		addJSONReadFunctions,
		addJSONRecordFunctions,
		addJSONBFunctions,
		addJSONBEditFunctions,
		addLike,
		addMakeTimeFunctions,
		addNotifyFunctions,
		addNumberSeries,
		addNumberTheoryFunctions,
		addNumericFunctions,
		addObjectNameCasts,
		addOIDFunctions,
		addOrderedSetAggregates,
		addOverlaps,
		addQuoteFunctions,
		addRandomFunctions,
		addRecordComparisons,
		addRegexFunctions,
		addRegType,
		addRegClass,
		addRoleFunctions,
		addScalarCasts,
		addSchemaFunctions,
		addSequenceFunctions,
		addSessionFunctions,
		addClaims,
		addSimilarTo,
		addSizeFunctions,
		addStatisticalAggregates,
		addTextFunctions,
		addTextBuildFunctions,
		addTextCaseFunctions,
		addTextConvertFunctions,
		addTextCutFunctions,
		addTextFormatFunctions,
		addTextUnicodeFunctions,
		addTimeOfDayFunctions,
		addTimestampFunctions,
		addTimezoneFunctions,
		addTransactionFunctions,
		addTriggers,
		addTrigonometry,
		addUUIDFunctions,
		addWidthBucket,
		addWindowFunctions,
		addTransitionFunctions,
		addOperatorFunctions,
	}
}

var builtin struct {
	once     sync.Once
	registry *Registry
}

// Builtin returns the registry that every database starts from.
func Builtin() *Registry {
	builtin.once.Do(func() { builtin.registry = newRegistry(nil, builtinModules()) })
	return builtin.registry
}

// Install completes Builtin with modules that need a higher layer. A program calls it as it starts: before
// it opens a store, whose definitions may name any built-in type, and while nothing else uses Builtin.
func Install(modules ...Module) {
	registry := Builtin()
	for _, add := range modules {
		add(registry)
	}
}
