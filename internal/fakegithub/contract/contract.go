// Package contract checks the fake GitHub's REST traffic against the published
// schema. It is apart from the fake because its library slows the start of every
// program that links it.
package contract

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// Variable names the folder that holds the schemas.
const Variable = "WHACKAMOLE_CONTRACTS"

var wildcard = regexp.MustCompile(`\{([^}.]*)[^}]*\}`)

func shape(pattern string) string { return wildcard.ReplaceAllString(pattern, "{}") }

// published holds the routes of GitHub's schema by the shape of their patterns.
// Requests must meet it in full. A reply may leave out properties, as GitHub's own
// examples do, but each that it holds must be declared, with that type.
var published = sync.OnceValues(func() (map[string]*routers.Route, error) {
	spec, err := openapi3.NewLoader().LoadFromFile(filepath.Join(os.Getenv(Variable), "github-rest.openapi.json"))
	if err != nil {
		return nil, err
	}
	all, seen := map[string]*routers.Route{}, map[*openapi3.Schema]bool{}
	for path, item := range spec.Paths.Map() {
		for method, op := range item.Operations() {
			all[shape(method+" "+path)] = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: op}
			for _, response := range op.Responses.Map() {
				if media := response.Value.Content.Get("application/json"); media != nil {
					allowOnlyOmissions(media.Schema, seen)
				}
			}
		}
	}
	// The schema types it as one time, and describes it as a range.
	all["GET /repos/{}/{}/actions/runs"].Operation.Parameters.GetByInAndName("query", "created").Schema.Value.Format = ""
	return all, nil
})

func allowOnlyOmissions(ref *openapi3.SchemaRef, seen map[*openapi3.Schema]bool) {
	if ref == nil || seen[ref.Value] {
		return
	}
	s := ref.Value
	if seen[s] = true; len(s.Properties) > 0 {
		s.AdditionalProperties.Has = new(bool)
	}
	// With nothing required, a value may fit several alternatives.
	s.Required, s.AnyOf, s.OneOf, s.Discriminator = nil, append(s.AnyOf, s.OneOf...), nil, nil
	for _, inner := range slices.Concat(s.AnyOf, s.AllOf, slices.Collect(maps.Values(s.Properties)), openapi3.SchemaRefs{s.Items}) {
		allowOnlyOmissions(inner, seen)
	}
}

// checked holds the hashes of the exchanges that met the schema, less their
// digits. Most exchanges differ from an earlier one only in their IDs and times.
var (
	checked       sync.Map
	withoutDigits = strings.NewReplacer("1", "", "2", "", "3", "", "4", "", "5", "", "6", "", "7", "", "8", "", "9", "", "0", "")
)

// Check returns how an exchange breaks the schema, if [Variable] is set. The request
// has been matched by an [http.ServeMux]. The reply is nil unless it is JSON.
func Check(r *http.Request, body []byte, status int, reply []byte) error {
	if os.Getenv(Variable) == "" || r.URL.Path == "/graphql" {
		return nil
	}
	exchange := sha256.Sum256([]byte(withoutDigits.Replace(fmt.Sprintf("%s %s %s %s", r.Method, r.URL, body, reply))))
	if _, done := checked.Load(exchange); done {
		return nil
	}
	all, err := published()
	route := all[shape(r.Pattern)]
	if route == nil {
		return fmt.Errorf("it has no such operation: %w", err)
	}
	if err := checkRequest(r, body, route); err != nil {
		return err
	}
	if err := checkReply(status, reply, route); err != nil {
		return err
	}
	checked.Store(exchange, true)
	return nil
}

func checkRequest(r *http.Request, body []byte, route *routers.Route) error {
	for name := range r.URL.Query() {
		// The cursor comes from GitHub's own Link headers, but is not published.
		if name != "after" && route.Operation.Parameters.GetByInAndName("query", name) == nil {
			return fmt.Errorf("it has no parameter %q", name)
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	values, ours := map[string]string{}, wildcard.FindAllStringSubmatch(r.Pattern, -1)
	for i, theirs := range wildcard.FindAllStringSubmatch(route.Path, -1) {
		values[theirs[1]] = cmp.Or(r.PathValue(ours[i][1]), "/") // the root of the contents is empty
	}
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request: r, PathParams: values, Route: route,
		Options: &openapi3filter.Options{SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	})
}

// checkReply checks successes only, as the schema leaves out most refusals.
func checkReply(status int, reply []byte, route *routers.Route) error {
	response := route.Operation.Responses.Status(status)
	switch {
	case status >= http.StatusBadRequest:
		return nil
	case response == nil:
		return fmt.Errorf("it has no status %d", status)
	case reply == nil:
		return nil
	}
	var value any
	if err := json.Unmarshal(reply, &value); err != nil {
		return err
	}
	briefly := func(err *openapi3.SchemaError) string {
		return "/" + strings.Join(err.JSONPointer(), "/") + ": " + err.Reason
	}
	return response.Value.Content.Get("application/json").Schema.Value.VisitJSON(value, openapi3.SetSchemaErrorMessageCustomizer(briefly))
}
