package cluster

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/whackamole/whackamole/internal/decode"
	"github.com/whackamole/whackamole/signature"
)

const (
	maxReportBytes = 256 << 20
	maxListBytes   = 4 << 20
)

// ReadReport reads the JSON of a scan or of a fleet, as this or an earlier version saved it.
func ReadReport(in io.Reader) (*Report, error) {
	saved, err := decode.ReadText(in, maxReportBytes)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(saved) == "" {
		return nil, errors.New("it is empty, as when its scan failed")
	}
	var r Report
	if err := decode.JSON(saved, &r); err != nil {
		return nil, err
	}
	if r.Clusters == nil || r.Window.IsZero() {
		return nil, errors.New(`it is not a scan's report, which has "clusters" and a "window"`)
	}
	for _, clusters := range [][]Cluster{r.Clusters, r.Watch} {
		for i, c := range clusters {
			clusters[i].Prior = append([]signature.Member{}, c.Prior...) // never null
		}
	}
	return &r, r.Window.Validate()
}

// listMarkup is a bullet or a number before a name, and a comment or more columns after it.
var listMarkup = regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s+|(?:^|\s)#.*|\t.*`)

// ReadList reads a list of repositories or folders, one on each line. It passes
// over blank lines, "#" comments, bullets, quotes, and all that follows a tab,
// so it reads what "gh repo list" prints.
func ReadList(in io.Reader) ([]string, error) {
	list, err := decode.ReadExact(in, maxListBytes)
	if err != nil {
		return nil, err
	}
	var names []string
	for line := range strings.Lines(list) {
		line = listMarkup.ReplaceAllString(strings.TrimSpace(line), "")
		if name := strings.Trim(line, " \u00a0\u200b,;\"'`“”"); name != "" {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, errors.New("it lists no repository")
	}
	return names, nil
}
