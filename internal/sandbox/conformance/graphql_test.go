package conformance

import (
	"os"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/submitqueue/submit-queue/internal/sandbox/graph"
)

func githubSchema(t *testing.T) *ast.Schema {
	text := must(os.ReadFile(variable(t, "SUBMIT_QUEUE_GRAPHQL_SCHEMA")))(t)
	doc := must(parser.ParseSchemas(validator.Prelude, &ast.Source{Input: string(text)}))(t)
	for _, definition := range doc.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil // GitHub deprecates some fields but not their interface's, which the parser refuses
		}
	}
	return must(validator.ValidateSchemaDocument(doc))(t)
}

func TestSchemaIsASubsetOfGitHubs(t *testing.T) {
	github, ours := githubSchema(t), graph.Schema()
	for name, mine := range ours.Types {
		theirs := github.Types[name]
		if theirs == nil || theirs.Kind != mine.Kind {
			t.Errorf("GitHub has no %s %s", mine.Kind, name)
			continue
		}
		for _, member := range ours.PossibleTypes[name] {
			if ast.DefinitionList(github.PossibleTypes[name]).ForName(member.Name) == nil {
				t.Errorf("on GitHub, %s is no %s", member.Name, name)
			}
		}
		for _, value := range mine.EnumValues {
			if theirs.EnumValues.ForName(value.Name) == nil {
				t.Errorf("GitHub has no %s.%s", name, value.Name)
			}
		}
		for _, field := range mine.Fields {
			compareField(t, name, field, theirs.Fields.ForName(field.Name))
		}
		for _, field := range theirs.Fields {
			if mine.Kind == ast.InputObject && field.Type.NonNull && field.DefaultValue == nil && mine.Fields.ForName(field.Name) == nil {
				t.Errorf("GitHub requires %s.%s", name, field.Name)
			}
		}
	}
}

func compareField(t *testing.T, owner string, mine, theirs *ast.FieldDefinition) {
	if theirs == nil || theirs.Type.String() != mine.Type.String() {
		t.Errorf("GitHub has no %s.%s: %s", owner, mine.Name, mine.Type)
		return
	}
	for _, a := range mine.Arguments {
		if b := theirs.Arguments.ForName(a.Name); b == nil || b.Type.String() != a.Type.String() {
			t.Errorf("GitHub has no %s.%s(%s: %s)", owner, mine.Name, a.Name, a.Type)
		}
	}
	for _, b := range theirs.Arguments {
		if b.Type.NonNull && b.DefaultValue == nil && mine.Arguments.ForName(b.Name) == nil {
			t.Errorf("GitHub requires %s.%s(%s)", owner, mine.Name, b.Name)
		}
	}
}

func TestRecordedQueriesAreValidOnGitHub(t *testing.T) {
	github := githubSchema(t)
	for _, e := range recorded(t, true) {
		doc, errs := gqlparser.LoadQueryWithRules(github, e.GraphQL.Query, nil)
		if len(errs) > 0 {
			t.Errorf("%v\n%s", errs, e.GraphQL.Query)
		} else if _, err := validator.VariableValues(github, doc.Operations.ForName(e.GraphQL.OperationName), e.GraphQL.Variables); err != nil {
			t.Errorf("%v\n%s", err, e.GraphQL.Query)
		}
	}
}
