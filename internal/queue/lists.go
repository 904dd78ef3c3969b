package queue

import (
	"slices"
	"strings"
)

// Map converts each item. The result is never nil, so that JSON shows an empty one as [].
func Map[T, U any](all []T, convert func(T) U) []U {
	converted := make([]U, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}

// Filter lists the items that fit, and leaves the list alone.
func Filter[T any](all []T, fits func(T) bool) (some []T) {
	for _, one := range all {
		if fits(one) {
			some = append(some, one)
		}
	}
	return some
}

// First is the first item that fits, or nil.
func First[T any](all []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i]
	}
	return nil
}

// Unique keeps the first of each item, in order.
func Unique[T comparable](all []T) []T {
	seen := map[T]bool{}
	return Filter(all, func(one T) bool {
		first := !seen[one]
		seen[one] = true
		return first
	})
}

// HasFold reports whether a list has a name in any letter case, which is how GitHub compares checks and milestones.
func HasFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
