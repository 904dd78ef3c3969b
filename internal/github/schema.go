package github

import (
	"regexp"
	"strings"
)

// Enterprise Server gets new fields and types late, and rejects a whole query that names one which it lacks. So a query
// marks what belongs to a feature that a server may not have. What the server rejects is left out for the rest of the
// run, which loses nothing: no pull request there can have it.

// optional stands on both sides of a field, a fragment on a type, or a value of an enum. No user's text holds it, since
// literal escapes it.
const optional = "\x00"

// lacking holds the names that the server has rejected.
type lacking map[string]bool

var (
	selected = regexp.MustCompile(`^(?:\.\.\. on )?(\w+)`)
	// As in "Field 'stack' doesn't exist on type 'PullRequest'", and "No such type ConnectedEvent, so it can't be…".
	rejected = regexp.MustCompile(`(?:[Ff]ield|type) ['"]?(\w+)`)
)

// feature gives one name to a type and to the enum value that selects it, so that an error about either drops both.
func feature(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// without writes a query for this server, and lists the optional names that are still in it.
func (l lacking) without(marked string) (text string, asked map[string]bool) {
	parts, asked := strings.Split(marked, optional), map[string]bool{}
	for i := 1; i < len(parts); i += 2 {
		if name := selected.FindStringSubmatch(parts[i])[1]; l[feature(name)] {
			parts[i] = ""
		} else {
			asked[name] = true
		}
	}
	return strings.Join(parts, ""), asked
}

// learn takes the errors of a query that was not run at all. It reports whether the query is worth sending again.
func (l lacking) learn(asked map[string]bool, errs []graphqlError) (learnt bool) {
	for _, e := range errs {
		for name := range asked {
			if e.Type == "" && rejects(e.Message, name) {
				l[feature(name)], learnt = true, true
			}
		}
	}
	return learnt
}

func rejects(message, name string) bool {
	if isValue := name == strings.ToUpper(name); isValue { // an error about an argument quotes all of its values
		return strings.Contains(message, name)
	}
	m := rejected.FindStringSubmatch(message)
	return m != nil && m[1] == name
}
