package graph

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

// args are a field's arguments. A missing one reads as its type's zero value.
type args map[string]any

func (a args) string(name string) string {
	if a[name] == nil {
		return ""
	}
	return fmt.Sprint(a[name])
}

func (a args) int(name string) int {
	n, _ := strconv.ParseFloat(a.string(name), 64)
	return int(n)
}

func (a args) time(name string) time.Time {
	t, _ := time.Parse(time.RFC3339, a.string(name))
	return t
}

func (a args) input(name string) args {
	fields, _ := a[name].(map[string]any)
	return fields
}

// strings also takes one value for a list, as GraphQL does.
func (a args) strings(name string) []string {
	switch value := a[name].(type) {
	case nil:
		return nil
	case []any:
		return forge.Map(value, func(item any) string { return fmt.Sprint(item) })
	case []string:
		return value
	}
	return []string{a.string(name)}
}

// admits reports whether a filter, which may be a list, is absent or has the value.
func (a args) admits(name string, value any) bool {
	return a[name] == nil || slices.Contains(a.strings(name), fmt.Sprint(value))
}

// key lets a cursor find its item again after the list has changed.
func key(item any) string {
	switch v := item.(type) {
	case interface{ Key() int64 }:
		return fmt.Sprintf("%019d", v.Key())
	case forge.Ref:
		return v.Name
	case string:
		return v
	}
	return ""
}

func parseCursor(cursor string) (place int, key string, ok bool) {
	text, _ := base64.StdEncoding.DecodeString(cursor)
	number, key, _ := strings.Cut(strings.TrimPrefix(string(text), "cursor:"), ":")
	place, err := strconv.Atoi(number)
	return place, key, err == nil && place >= 0
}

// seek returns the bounds of a cursor's item, which are equal if it has left the list.
func seek[T any](items []T, a args, side string) (start, end int, ok bool) {
	i, wanted, ok := parseCursor(a.string(side))
	if !ok {
		return 0, 0, false
	}
	if wanted != "" {
		found := slices.IndexFunc(items, func(item T) bool { return key(item) == wanted })
		if found < 0 {
			i = gap(items, wanted, i, a.input("orderBy").string("direction") == "DESC")
			return i, i, true
		}
		i = found
	}
	return min(i, len(items)), min(i+1, len(items)), true
}

// gap is where a key that has left the list would be, if the list is in the order of its keys, and else its old place.
func gap[T any](items []T, gone string, place int, descending bool) int {
	keys := forge.Map(items, func(item T) string { return key(item) })
	if descending {
		slices.Reverse(keys)
	}
	if !slices.IsSorted(keys) {
		return min(place, len(items))
	}
	if place, _ = slices.BinarySearch(keys, gone); descending {
		return len(keys) - place
	}
	return place
}

// connection is a field that pages a list and has no filters.
func connection[T any](name string, items []T, wrap func(T) *object) resolver {
	return func(a args) any { return connect(name, a, items, wrap) }
}

// connect pages a list as the connection type <name>Connection.
func connect[T any](name string, a args, items []T, wrap func(T) *object) any {
	from, to, okAfter, okBefore := 0, len(items), true, true
	if a["after"] != nil {
		_, from, okAfter = seek(items, a, "after")
	}
	if a["before"] != nil {
		to, _, okBefore = seek(items, a, "before")
	}
	if !okAfter || !okBefore {
		return problem("INVALID_CURSOR_ARGUMENTS", "`%s` does not appear to be a valid cursor.",
			a.string("after")+a.string("before"))
	}
	if to = max(from, to); a["last"] != nil {
		from = max(from, to-a.int("last"))
	} else if a["first"] != nil {
		to = min(to, from+a.int("first"))
	}
	cursor := func(i int) string {
		if from == to {
			return ""
		}
		return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%d:%s", i, key(items[i])))
	}
	return &object{name + "Connection", fields{
		"totalCount": len(items), "nodes": func(args) any { return forge.Map(items[from:to], wrap) },
		"edges": func(args) any {
			edge := Schema().Types[name+"Connection"].Fields.ForName("edges").Type.Name()
			edges := []*object{}
			for i := from; i < to; i++ {
				edges = append(edges, &object{edge, fields{"cursor": cursor(i), "node": wrap(items[i])}})
			}
			return edges
		},
		"pageInfo": &object{"PageInfo", fields{
			"hasPreviousPage": from > 0, "hasNextPage": to < len(items),
			"startCursor": lazy(cursor, from), "endCursor": lazy(cursor, to-1),
		}},
	}}
}

// ordered applies an orderBy argument to a list that comes in its default order.
func ordered[T any](a args, items []T, by map[string]func(a, b T) int) []T {
	order := a.input("orderBy")
	items = slices.Clone(items)
	if compare := by[order.string("field")]; compare != nil {
		slices.SortStableFunc(items, compare)
	}
	if order.string("direction") == "DESC" {
		slices.Reverse(items)
	}
	return items
}
