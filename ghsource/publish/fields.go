package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/whackamole/whackamole/internal/ghapi"
	"github.com/whackamole/whackamole/umbrella"
)

// A setting is a field's value by its IDs. It is the variables of setField.
type setting struct {
	Board  string `json:"board"`
	Item   string `json:"item"`
	Field  string `json:"field"`
	Option string `json:"option"`
	Name   string `json:"name"`

	project string
}

func (c *Client) resolveFields(ctx context.Context, repo string, values []umbrella.FieldValue) (settings []setting, err error) {
	if len(values) == 0 {
		return nil, nil
	}
	fields, err := c.api.Fields(ctx, repo)
	for _, v := range values {
		s := setting{Name: v.Name, project: v.Project}
		for _, field := range fields {
			at := slices.IndexFunc(field.Options, func(o ghapi.Option) bool { return o.Name == v.Value })
			if field.BoardURL == v.Project && field.Name == v.Name && at >= 0 {
				s.Board, s.Field, s.Option = field.BoardID, field.ID, field.Options[at].ID
			}
		}
		if s.Option == "" && err != nil {
			return nil, fmt.Errorf("read the project boards: %w", err)
		} else if s.Option == "" {
			return nil, fmt.Errorf("%w: %s has no field %q with the value %q", umbrella.ErrDraftOnly, v.Project, v.Name, v.Value)
		}
		settings = append(settings, s)
	}
	return settings, nil
}

const addToBoard = `mutation AddToBoard($board: ID!, $issue: ID!) {
  addProjectV2ItemById(input: {projectId: $board, contentId: $issue}) { item { id } }
}`

const setField = `mutation SetField($board: ID!, $item: ID!, $field: ID!, $option: String!, $name: String!) {
  updateProjectV2ItemFieldValue(input: {projectId: $board, itemId: $item, fieldId: $field, value: {singleSelectOptionId: $option}}) {
    projectV2Item { fieldValueByName(name: $name) { ... on ProjectV2ItemFieldSingleSelectValue { name } } }
  }
}`

// setFields puts an issue on its boards, and returns the values that they now hold.
func (c *Client) setFields(ctx context.Context, issueID string, settings []setting) ([]umbrella.FieldValue, error) {
	type addition struct {
		Board string `json:"board"`
		Issue string `json:"issue"`
	}
	type added struct {
		AddProjectV2ItemByID struct{ Item struct{ ID string } }
	}
	type updated struct {
		UpdateProjectV2ItemFieldValue struct {
			ProjectV2Item struct{ FieldValueByName struct{ Name string } }
		}
	}
	held := []umbrella.FieldValue{}
	items := map[string]string{} // by board
	for _, s := range settings {
		if items[s.Board] == "" {
			reply, err := ghapi.GraphQL[added](ctx, c.api, addToBoard, addition{s.Board, issueID})
			if err != nil {
				return held, fmt.Errorf("add it to %s: %w", s.project, err)
			}
			items[s.Board] = reply.AddProjectV2ItemByID.Item.ID
		}
		s.Item = items[s.Board]
		reply, err := ghapi.GraphQL[updated](ctx, c.api, setField, s)
		if err != nil {
			return held, fmt.Errorf("set %q: %w", s.Name, err)
		}
		held = append(held, umbrella.FieldValue{Project: s.project, Name: s.Name, Value: reply.UpdateProjectV2ItemFieldValue.ProjectV2Item.FieldValueByName.Name})
	}
	return held, nil
}
