package ghapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
)

// Scan hands each page at path to take, until that returns false. It reports
// whether the list had holes: an empty page before another, or an empty item.
func Scan[P any](ctx context.Context, c *Client, path string, take func(P) (more bool)) (holes bool, err error) {
	blank := false
	for raw, err := range Pages[json.RawMessage](ctx, c, path) {
		if err != nil {
			return holes, err
		}
		var (
			page  P
			items []json.RawMessage
		)
		if err := json.Unmarshal(raw, &page); err != nil {
			return holes, c.failureAt(path, notGitHubs(err))
		}
		isList := json.Unmarshal(raw, &items) == nil
		holes = holes || blank && len(items) > 0 || slices.ContainsFunc(items, isEmpty)
		blank = blank || isList && len(items) == 0
		if !take(page) {
			break
		}
	}
	return holes, nil
}

// List returns every item of the JSON arrays at path. With an error it returns
// the items that it could read. A list that changes meanwhile may repeat an item.
func List[T any](ctx context.Context, c *Client, path string) (all []T, err error) {
	holes, err := Scan(ctx, c, path, func(page []T) bool {
		all = append(all, page...)
		return true
	})
	if holes && err == nil {
		err = c.failureAt(path, errors.New("GitHub's list has holes in it"))
	}
	return all, err
}

func isEmpty(value json.RawMessage) bool {
	value = bytes.TrimSpace(value)
	return string(value) == "null" || bytes.HasPrefix(value, []byte("{")) && len(bytes.Trim(value, "{} \t\r\n")) == 0
}

func (c *Client) failureAt(path string, cause error) error {
	r, err := c.newRequest(http.MethodGet, path)
	if err != nil {
		return err
	}
	return c.failure(r, cause)
}
