// Package fakegraphql runs GraphQL operations for the fake servers. It answers
// only the fields that an operation selects. If WHACKAMOLE_CONTRACTS names a
// folder of published schemas, it also validates each operation and its variables.
package fakegraphql

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
)

// An Object has a value for each field that a fake knows: an Object, a slice of
// them, a [Resolver], a [Refusal] or a scalar. A nil Object is null. A fragment
// applies if its type is the field "__typename".
type Object map[string]any

// A Refusal is an error that the service itself would give. It makes its field null.
type Refusal struct{ Code, Message string }

func (r Refusal) Error() string { return r.Message }

// A Resolver gives a field's value from its arguments, which are JSON.
type Resolver func(arguments []byte) (Object, error)

// With returns a resolver that decodes the arguments, and fails on those that T lacks.
func With[T any](find func(T) (Object, error)) Resolver {
	return func(arguments []byte) (Object, error) {
		var args T
		decoder := json.NewDecoder(bytes.NewReader(arguments))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&args); err != nil {
			return nil, err
		}
		return find(args)
	}
}

// Connection returns the page of items after a cursor. A cursor counts the items
// that are left, so it survives a list that grows at its front.
func Connection[T any](items []T, size int, after string, show func(T) Object) Object {
	if left, err := strconv.Atoi(after); err == nil {
		items = items[max(0, len(items)-left):]
	}
	nodes := make([]Object, min(size, len(items)))
	for i := range nodes {
		nodes[i] = show(items[i])
	}
	left := len(items) - len(nodes)
	return Object{"nodes": nodes, "pageInfo": Object{"hasNextPage": left > 0, "endCursor": strconv.Itoa(left)}}
}

// A Schema parses one service's operations. It is safe for concurrent use.
type Schema struct {
	published func() (*ast.Schema, error) // nil when nothing is validated
	parsed    sync.Map                    // *ast.OperationDefinition by its text
}

// NewSchema returns the schema in this file of the folder of contracts.
func NewSchema(file string) *Schema {
	return &Schema{published: sync.OnceValues(func() (*ast.Schema, error) {
		dir := os.Getenv("WHACKAMOLE_CONTRACTS")
		if dir == "" {
			return nil, nil
		}
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		return gqlparser.LoadSchema(&ast.Source{Name: file, Input: string(text)})
	})}
}

// An Operation is one request.
type Operation struct {
	Mutation bool
	Fields   []string // at the top level, such as "issueUpdate"

	selected  ast.SelectionSet
	variables map[string]any
	refusals  []Refusal
}

// Parse reads and validates the body of a request.
func (s *Schema) Parse(body []byte) (*Operation, error) {
	var request struct {
		Query     string
		Variables map[string]any
	}
	schema, err := s.published()
	if err := errors.Join(err, json.Unmarshal(body, &request)); err != nil {
		return nil, err
	}
	definition, err := s.define(schema, request.Query)
	if err != nil {
		return nil, err
	}
	op := &Operation{Mutation: definition.Operation == ast.Mutation, selected: definition.SelectionSet, variables: request.Variables}
	for _, selection := range op.selected {
		if field, ok := selection.(*ast.Field); ok {
			op.Fields = append(op.Fields, field.Name)
		}
	}
	if schema != nil {
		_, err = validator.VariableValues(schema, definition, request.Variables)
	}
	return op, err
}

func (s *Schema) define(schema *ast.Schema, query string) (*ast.OperationDefinition, error) {
	if known, ok := s.parsed.Load(query); ok {
		return known.(*ast.OperationDefinition), nil
	}
	document, err := parser.ParseQuery(&ast.Source{Input: query})
	if err != nil {
		return nil, err
	}
	if schema != nil {
		if faults := validator.ValidateWithRules(schema, document, nil); len(faults) > 0 {
			return nil, faults
		}
	}
	s.parsed.Store(query, document.Operations[0])
	return document.Operations[0], nil
}

// Run returns what op selects of root, and the refusals that it met. The error
// is a fault in the operation, or a field that the fake lacks.
func (op *Operation) Run(root Object) (Object, []Refusal, error) {
	data := Object{}
	err := op.fill(data, root, op.selected)
	return data, op.refusals, err
}

func (op *Operation) fill(answer, from Object, selected ast.SelectionSet) (err error) {
	for _, selection := range selected {
		switch s := selection.(type) {
		case *ast.InlineFragment:
			if s.TypeCondition == from["__typename"] {
				err = op.fill(answer, from, s.SelectionSet)
			}
		case *ast.Field:
			value, known := from[s.Name]
			if !known {
				return fmt.Errorf("the field %s is not implemented", s.Name)
			}
			answer[s.Alias], err = op.resolve(s, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (op *Operation) resolve(field *ast.Field, value any) (_ any, err error) {
	switch value := value.(type) {
	case Refusal:
		op.refusals = append(op.refusals, value)
		return nil, nil
	case Resolver:
		arguments := Object{}
		for _, argument := range field.Arguments {
			if arguments[argument.Name], err = argument.Value.Value(op.variables); err != nil {
				return nil, err
			}
		}
		encoded, _ := json.Marshal(arguments) // they came as JSON or as literals
		found, err := value(encoded)
		if err != nil {
			return op.resolve(field, err)
		}
		return op.resolve(field, found)
	case error:
		return nil, value
	case []Object:
		items := make([]any, len(value))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = op.resolve(field, value[i])
		}
		return items, err
	case Object:
		if value != nil {
			answer := Object{}
			return answer, op.fill(answer, value, field.SelectionSet)
		}
	}
	return value, nil
}
