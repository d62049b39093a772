package fakegithub

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/fakegraphql"
)

type (
	object  = fakegraphql.Object
	refusal = fakegraphql.Refusal
)

var (
	schema  = fakegraphql.NewSchema("github.graphql")
	noScope = refusal{Code: "INSUFFICIENT_SCOPES", Message: "Your token has not been granted the required scopes to execute this query."}
	noNode  = refusal{Code: "NOT_FOUND", Message: "Could not resolve to a node"}
	denied  = refusal{Code: "FORBIDDEN", Message: "Resource not accessible by integration"}
)

// graphQLReply has status 200, and may hold both data and errors.
func graphQLReply(data object, refused ...refusal) Reply {
	reply := object{"data": data}
	if len(refused) > 0 {
		reply["errors"] = mapped(refused, func(r refusal) object { return object{"type": r.Code, "message": r.Message} })
	}
	return OK(reply)
}

func serveGraphQL(c *Call) Reply {
	op, err := schema.Parse(c.body)
	if err == nil && op.Mutation && c.token == ReadOnlyToken {
		return graphQLReply(nil, denied)
	}
	var (
		data    object
		refused []refusal
	)
	if err == nil {
		data, refused, err = op.Run(object{
			"viewer":                        object{"login": c.login},
			"repository":                    fakegraphql.With(c.repository),
			"addProjectV2ItemById":          fakegraphql.With(c.addToBoard),
			"updateProjectV2ItemFieldValue": fakegraphql.With(c.setField),
		})
	}
	if err != nil {
		c.server.t.Errorf("%s breaks GitHub's schema: %v", c.body, err)
	}
	return graphQLReply(data, refused...)
}

type listing struct {
	First, Last       int
	After             string
	States, ItemTypes []string
	OrderBy           struct{ Field, Direction string }
}

func list[T any](items []T, show func(T) object) fakegraphql.Resolver {
	return fakegraphql.With(func(l listing) (object, error) {
		return fakegraphql.Connection(items, l.First+l.Last, l.After, show), nil
	})
}

func (c *Call) repository(args struct{ Owner, Name string }) (object, error) {
	r := c.visible(args.Owner + "/" + args.Name)
	if r == nil {
		return nil, noNode
	}
	shown := object{"projectsV2": noScope, "pullRequests": fakegraphql.With(func(l listing) (object, error) {
		pulls := filtered(r.listed(), func(i *Issue) bool { return i.Pull != nil && slices.Contains(l.States, i.queueState()) })
		slices.SortStableFunc(pulls, func(a, b *Issue) int { return b.updated().Compare(a.updated()) })
		return fakegraphql.Connection(pulls, l.First, l.After, showQueued), nil
	})}
	if r.Board != nil {
		shown["projectsV2"] = list([]*Repo{r}, showBoard)
	}
	return shown, nil
}

func (i *Issue) queueState() string {
	if i.mergedAt() != nil {
		return "MERGED"
	}
	return strings.ToUpper(i.state())
}

func showQueued(i *Issue) object {
	p, head := i.Pull, object{"statusCheckRollup": nil}
	shown := object{
		"number": i.Number, "isDraft": p.Draft, "merged": i.mergedAt() != nil, "createdAt": i.created(), "updatedAt": i.updated(), "closedAt": i.closedAt(),
		"mergeable": cmp.Or(p.Mergeable, "MERGEABLE"), "reviewDecision": orNull(p.Decision), "changedFiles": len(p.Files), "files": nil,
		"commits": object{"nodes": []object{{"commit": head}}}, "timelineItems": object{"nodes": []object{}},
	}
	if !p.FilesNull {
		shown["files"] = list(p.Files, func(f File) object { return object{"path": f.Name} })
	}
	if p.ChecksForbidden {
		head["statusCheckRollup"] = denied
	} else if p.Checks != "" {
		head["statusCheckRollup"] = object{"state": p.Checks}
	}
	if !p.Ready.IsZero() {
		shown["timelineItems"] = object{"nodes": []object{{"__typename": "ReadyForReviewEvent", "createdAt": p.Ready}}}
	}
	return shown
}

// A Board is a Projects v2 board, which can hold one item. Its ID is its
// repository's name, and those of its fields and options are their names after "id-".
type Board struct {
	Options map[string][]string // of its single-select fields
	Values  map[string]string   // of the item; nil while there is none
}

func showBoard(r *Repo) object {
	fields := mapped(slices.Sorted(maps.Keys(r.Board.Options)), func(name string) object {
		options := mapped(r.Board.Options[name], func(name string) object { return object{"id": "id-" + name, "name": name, "description": ""} })
		return object{"__typename": "ProjectV2SingleSelectField", "id": "id-" + name, "name": name, "options": options}
	})
	fields = append(fields, object{"__typename": "ProjectV2Field"})
	return object{"id": r.Name, "url": "https://github.com/orgs/acme/projects/1", "closed": false, "fields": object{"nodes": fields}}
}

type boardInput struct {
	Input struct {
		ProjectID, ContentID, ItemID, FieldID string
		Value                                 struct{ SingleSelectOptionID string }
	}
}

func (c *Call) addToBoard(args boardInput) (object, error) {
	r := c.visible(args.Input.ProjectID)
	if r == nil || !strings.HasPrefix(args.Input.ContentID, "I_") {
		return nil, noNode
	}
	r.Board.Values = map[string]string{}
	return object{"item": object{"id": "PVTI_1"}}, nil
}

func (c *Call) setField(args boardInput) (object, error) {
	r := c.visible(args.Input.ProjectID)
	_, field, _ := strings.Cut(args.Input.FieldID, "id-")
	_, option, _ := strings.Cut(args.Input.Value.SingleSelectOptionID, "id-")
	if r == nil || args.Input.ItemID != "PVTI_1" || !slices.Contains(r.Board.Options[field], option) {
		return nil, noNode
	}
	r.Board.Values[field] = option
	return object{"projectV2Item": object{"fieldValueByName": object{"__typename": "ProjectV2ItemFieldSingleSelectValue", "name": option}}}, nil
}
