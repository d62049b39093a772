package flaky

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/decode"
)

const (
	playbookPath = "docs/CI-CHURN-RECOVERY-SOP.md"
	// These bound the search, as each file and folder may cost a request.
	maxPlaybookFiles   = 500
	maxPlaybookFolders = 200
	maxUnreadFiles     = 3
	maxPlaybookSize    = 4 << 20
)

func (c *churnCheck) findPlaybook(ctx context.Context) Playbook {
	state := PlaybookNone
	if c.sources.Files == nil {
		state = PlaybookUnknown
	} else if file, err := landedPlaybook(ctx, c.sources.Files); file != "" {
		return Playbook{State: PlaybookLanded, Where: file}
	} else if c.failed("the search for a playbook", err) {
		state = PlaybookUnknown
	}

	if c.sources.Issues == nil {
		return Playbook{State: PlaybookUnknown}
	}
	activity, err := c.sources.Issues.Activity(ctx, churn.Query{Titled: []string{"SOP"}, Labelled: []string{"sop"}})
	if c.failed("the search for a draft playbook", err) || activity == nil {
		return Playbook{State: PlaybookUnknown}
	}
	c.noteGaps(activity.Gaps...)
	if draft, found := draftPlaybook(activity.Items); found {
		return Playbook{State: PlaybookDraft, Where: draft.String()}
	}
	if !activity.Measured(churn.Issues) || len(activity.Gaps) > 0 {
		state = PlaybookUnknown
	}
	return Playbook{State: state}
}

// draftPlaybook prefers a title to a label, and then the newest issue.
func draftPlaybook(items []churn.Item) (churn.Ref, bool) {
	var titled, labelled int
	for _, item := range items {
		if item.Kind != churn.Issue || item.Repo != "" {
			continue
		}
		if hasPhrase(item.Title, "sop") && hasPhrase(item.Title, "ci churn") {
			titled = max(titled, item.Number)
		}
		if slices.ContainsFunc(item.Labels, func(label string) bool { return strings.EqualFold(label, "sop") }) {
			labelled = max(labelled, item.Number)
		}
	}
	draft := churn.Ref{Number: cmp.Or(titled, labelled)}
	return draft, !draft.IsZero()
}

// hasPhrase finds whole words, whatever their case and whatever parts them.
func hasPhrase(s, phrase string) bool {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Contains(" "+strings.Join(words, " ")+" ", " "+phrase+" ")
}

// landedPlaybook returns an error only with no file.
func landedPlaybook(ctx context.Context, files fs.FS) (string, error) {
	if info, err := fs.Stat(files, playbookPath); err == nil && !info.IsDir() {
		return playbookPath, nil
	}
	candidates, err := markdownFiles(files)
	unread := 0
	for i, file := range candidates {
		if i == maxPlaybookFiles {
			return "", fmt.Errorf("only %d of %d Markdown files were read", i, len(candidates))
		}
		if ctx.Err() != nil || unread == maxUnreadFiles {
			return "", cmp.Or(ctx.Err(), err)
		}
		switch src, readErr := decode.ReadFile(files, file, maxPlaybookSize); {
		case errors.Is(readErr, fs.ErrNotExist): // a link that leads nowhere
		case readErr != nil:
			err, unread = cmp.Or(err, fmt.Errorf("%s: %w", file, readErr)), unread+1
		case docTypeSOP.MatchString(frontMatter.FindString(src)) && hasPhrase(src, "ci churn"):
			return file, nil
		}
	}
	return "", err
}

// markdownFiles lists those at the root and under docs, the likeliest first.
func markdownFiles(files fs.FS) ([]string, error) {
	var likely, others []string
	folders := 0
	err := fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		extension := strings.ToLower(path.Ext(file))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && !strings.HasPrefix(file+"/", "docs/"):
			return fs.SkipDir
		case entry.IsDir():
			if folders++; folders > maxPlaybookFolders {
				return fmt.Errorf("only %d folders under docs were searched", maxPlaybookFolders)
			}
		case extension != ".md" && extension != ".markdown":
		case hasPhrase(file, "sop"), hasPhrase(file, "churn"), hasPhrase(file, "ci"):
			likely = append(likely, file)
		default:
			others = append(others, file)
		}
		return nil
	})
	return append(likely, others...), err
}

// Front matter is matched as text, since it is often not valid YAML.
var (
	frontMatter = regexp.MustCompile(`(?m)\A\s*---[ \t]*\n(?s:.*?)^[ \t]*(---|\.\.\.)[ \t]*$`)
	docTypeSOP  = regexp.MustCompile(`(?im)^doc_type *:["' \t]*sop["' \t]*( #.*)?$`)
)
