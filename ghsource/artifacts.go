package ghsource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/flaky"
	"github.com/whackamole/whackamole/internal/ghapi"
)

const maxArtifactBytes = 256 << 20

// Artifacts returns a workflow run's artifacts as inputs for
// [flaky.TriageTests], each with its name as its Path. One is downloaded only
// when it is opened, which fails if it has expired or is over 256 MiB.
//
// Most artifacts hold no test report. One that is not named like a report is
// Optional, and is left out if it cannot be downloaded. A run with none left is
// an error.
func (s *Source) Artifacts(ctx context.Context, runID int64) ([]flaky.TestInput, error) {
	artifacts, err := s.listArtifacts(ctx, runID)
	if err != nil {
		return nil, fmt.Errorf("list the artifacts of run %d: %w", runID, err)
	}
	var inputs []flaky.TestInput
	for _, a := range artifacts {
		switch err := a.unavailable(); {
		case strings.HasSuffix(a.Name, ".dockerbuild"): // Docker's record of a build
		case err != nil && !a.namedLikeReport():
			s.api.Warn(fmt.Sprintf("%s is not named like a test report, and was left out: %v", a.Name, err))
		default:
			inputs = append(inputs, s.artifactInput(a))
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("run %d of %s has no artifacts to read: upload the test reports with actions/upload-artifact", runID, s.repo)
	}
	return inputs, nil
}

type listedArtifact struct {
	ID      int64  `json:"id"`
	Name    string `json:"name"`
	Size    int64  `json:"size_in_bytes"`
	Expired bool   `json:"expired"`
	Run     struct {
		SHA string `json:"head_sha"`
	} `json:"workflow_run"`
}

var (
	reportWords = regexp.MustCompile(`(?i)test|junit|xunit|surefire|report|result|rspec|e2e`)
	lookAlikes  = regexp.MustCompile(`(?i)latest|attest`)
)

func (a listedArtifact) namedLikeReport() bool {
	return reportWords.MatchString(lookAlikes.ReplaceAllString(a.Name, ""))
}

func (a listedArtifact) unavailable() error {
	switch {
	case a.Expired:
		return errors.New("the artifact has expired")
	case a.Size > maxArtifactBytes:
		return fmt.Errorf("the artifact is larger than the limit of %d MiB", maxArtifactBytes>>20)
	}
	return nil
}

func (s *Source) listArtifacts(ctx context.Context, runID int64) ([]listedArtifact, error) {
	return ghapi.ListCounted[listedArtifact](ctx, s.api, s.path("actions/runs/%d/artifacts", runID))
}

func (s *Source) artifactInput(a listedArtifact) flaky.TestInput {
	open := s.download(s.path("actions/artifacts/%d/zip", a.ID), maxArtifactBytes)
	if err := a.unavailable(); err != nil {
		open = func(context.Context) (io.ReadCloser, error) { return nil, err }
	}
	return flaky.TestInput{Path: a.Name, SHA: a.Run.SHA, Optional: !a.namedLikeReport(), Open: open}
}

func (s *Source) download(path string, maxBytes int64) func(context.Context) (io.ReadCloser, error) {
	return func(ctx context.Context) (io.ReadCloser, error) {
		data, err := s.api.Download(ctx, path, maxBytes)
		return io.NopCloser(bytes.NewReader(data)), err
	}
}
