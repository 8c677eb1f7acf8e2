package schema

import "reflect"

// Copy returns a shallow copy of an object.
func Copy[T Object](object T) T {
	original := reflect.ValueOf(object).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	return duplicate.Interface().(T)
}
