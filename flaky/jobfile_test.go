package flaky_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/whackamole/whackamole/flaky"
)

func savedJob(attempt int, conclusion string) string {
	return fmt.Sprintf(`{"id": %d, "run_id": 7, "run_attempt": %[1]d, "workflow_name": "CI", "name": "größe", "head_sha": "abc", `+
		`"head_branch": "main", "html_url": "https://github.com/acme/shop/actions/runs/7/job/%[1]d", "conclusion": %q, `+
		`"started_at": "2026-09-20T1%[1]d:00:00Z", "completed_at": "2026-09-20T1%[1]d:03:00Z", "steps": [{"name": "x"}]}`, attempt, conclusion)
}

// asSaved returns src in the forms that editors, shells and terminals give it.
func asSaved(t *testing.T, src string) map[string]string {
	forms := map[string]string{
		"plain":        src,
		"BOM":          "\ufeff" + src,
		"CRLF":         strings.ReplaceAll(src, "\n", "\r\n"),
		"blank lines":  "\n\n" + strings.ReplaceAll(src, "\n", "\n\n"),
		"colour codes": "\x1b[1;34m" + strings.ReplaceAll(src, ":", "\x1b[0m:\x1b[32m"),
		"title":        "Saved on Monday\n\n" + src,
	}
	for name, e := range map[string]encoding.Encoding{
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		encoded, err := e.NewEncoder().String(forms["CRLF"])
		require.NoError(t, err)
		forms[name] = encoded
	}
	return forms
}

func TestEveryFormOfAJobFileReadsAlike(t *testing.T) {
	failed, passed := savedJob(1, "failure"), savedJob(2, "success")
	page := func(job string) string { return `{"total_count": 2, "jobs": [` + job + "]}" }
	want, err := flaky.ReadJobs(strings.NewReader(failed + "\n" + passed))
	require.NoError(t, err)
	assert.Equal(t, []string{"acme/shop", "main"}, []string{want.Repo, want.Branch})
	assert.Empty(t, want.Gaps)
	job := onlyJob(t, want.Runs)
	assert.Equal(t, "größe", job.Name)
	assert.Equal(t, []int{1, 1, 1}, []int{job.Successes, job.Failures, job.RerunSignals})

	for shape, src := range map[string]string{
		"lines":          failed + "\n" + passed + "\n",
		"array":          "[\n" + failed + ",\n" + passed + "\n]\n",
		"arrays":         "[" + failed + "][" + passed + "]",
		"pages":          page(failed) + page(passed) + `{"total_count": 0, "jobs": []}`,
		"array of pages": "[" + page(failed) + "," + page(passed) + "]",
		"fenced":         "```json\n" + failed + "\n" + strings.Replace(passed, `"id": 2`, `"id": 2.0`, 1) + "\n```\n",
		"other case":     savedJob(1, "FAILURE") + strings.Replace(passed, `"run_id": 7`, `"RUN_ID": "7"`, 1),
	} {
		for form, saved := range asSaved(t, src) {
			got, err := flaky.ReadJobs(strings.NewReader(saved))
			require.NoError(t, err, "%s, %s", shape, form)
			assert.Equal(t, want, got, "%s, %s", shape, form)
		}
	}
}

func TestOtherSpellingsOfAJobFile(t *testing.T) {
	const (
		filtered = `{"run_id":7,"job_name":"unit","conclusion":"failure","run_attempt":1}
			{"run_id":7,"job_name":"unit","conclusion":"success","run_attempt":2}
			{"run_id":8,"job_name":"Dependabot","conclusion":"failure","run_attempt":1}`
		viewed = `{"attempt": %d, "workflowName": "CI", "jobs": [{"databaseId": %[1]d, "name": "unit", "conclusion": %q,
			"startedAt": "2026-09-20T1%[1]d:00:00Z", "url": "https://github.com/acme/shop/actions/runs/7/job/%[1]d"}]}`
	)
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, filtered)
	require.NoError(t, errors.Join(err, w.Close()))
	for _, src := range []string{filtered, packed.String(), fmt.Sprintf(viewed, 1, "failure") + fmt.Sprintf(viewed, 2, "success")} {
		history, err := flaky.ReadJobs(strings.NewReader(src))
		require.NoError(t, err)
		job := onlyJob(t, history.Runs)
		assert.Equal(t, "unit", job.Name)
		assert.Equal(t, []int{1, 1, 1}, []int{job.Successes, job.Failures, job.RerunSignals})
	}
}

func TestWhatAJobFileLacksIsAGap(t *testing.T) {
	history, err := flaky.ReadJobs(strings.NewReader(`{"total_count": 31, "jobs": [` + savedJob(2, "success") + "]}"))
	require.NoError(t, err)
	require.Len(t, history.Gaps, 2)
	assert.Contains(t, history.Gaps[0].Remedy, "filter=all")
	assert.Contains(t, history.Gaps[1].Remedy, "--paginate")
}

func TestBadJobFiles(t *testing.T) {
	good := savedJob(1, "success") + "\n"
	for src, want := range map[string]string{
		"":                         "holds no JSON",
		good + good[:40]:           "line 2: the JSON is cut off",
		"[" + good:                 "cut off",
		good + "\noops":            "line 3: not valid JSON",
		good + "]":                 "line 2: not valid JSON",
		"[1]":                      "want a JSON object",
		`{"name": "a"}`:            `needs a "name" and a "run_id"`,
		`{"name": 1, "run_id": 1}`: `"name" cannot be a JSON number`,
		`{"workflow_runs": []}`:    "lists workflow runs, not jobs",
		`{"message": "Not Found"}`: `error from GitHub, not a job: "Not Found"`,
		strings.Repeat("[", 1e6):   "deeper than the limit",
		`{"jobs": [{"name": "a", "run_id": 1.5}]}`:               `job 1 of the page: "run_id" is 1.5`,
		`{"name": "a", "run_id": 1, "started_at": "01/02/2026"}`: "ambiguous",
	} {
		_, err := flaky.ReadJobs(strings.NewReader(src))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadJobs(f *testing.F) {
	f.Add(savedJob(1, "failure") + savedJob(2, "success"))
	f.Add(`[{"total_count": 3, "jobs": [{"name": "a", "run_id": 1, "conclusion": "failure"}]}]`)
	f.Fuzz(func(t *testing.T, src string) {
		history, err := flaky.ReadJobs(strings.NewReader(src))
		if err != nil {
			return
		}
		report := triageRuns(t, nil, history.Runs)
		assert.NotContains(t, report.Text()+report.Markdown(), "\x1b")
		for _, job := range report.Jobs {
			assert.LessOrEqual(t, job.RerunSignals, min(job.Failures, job.Successes))
		}
	})
}
