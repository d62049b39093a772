// Package sarif writes findings in SARIF 2.1.0, with the properties that
// GitHub's code scanning needs to show an alert and follow it from run to run.
package sarif

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// A Rule is a kind of alert. An empty text repeats the one before it.
type Rule struct {
	ID, Summary, Description, Help string
}

// An Alert is one finding.
type Alert struct {
	Rule    Rule
	Error   bool // and not a warning
	Message string
	// Code scanning shows an alert in a pull request only if that adds the line.
	File    string
	Line    int
	Width   int // of the line, in UTF-16 code units
	Snippet string
	// Identity tells the alert from the others of its rule, and should stay the
	// same when lines move.
	Identity string
}

type log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    [1]run `json:"runs"`
}

type run struct {
	Tool struct {
		Driver struct {
			Name  string `json:"name"`
			Rules []rule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []result `json:"results"`
}

type rule struct {
	ID               string `json:"id"`
	ShortDescription text   `json:"shortDescription"`
	FullDescription  text   `json:"fullDescription"`
	Help             text   `json:"help"`
}

type text struct {
	Text string `json:"text"`
}

type result struct {
	RuleID       string      `json:"ruleId"`
	RuleIndex    int         `json:"ruleIndex"`
	Level        string      `json:"level"`
	Message      text        `json:"message"`
	Locations    [1]location `json:"locations"`
	Fingerprints struct {
		Line string `json:"primaryLocationLineHash"` // the only one that GitHub reads
	} `json:"partialFingerprints"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region region `json:"region"`
	} `json:"physicalLocation"`
}

type region struct {
	StartLine   int  `json:"startLine"`
	StartColumn int  `json:"startColumn"`
	EndLine     int  `json:"endLine"`
	EndColumn   int  `json:"endColumn"`
	Snippet     text `json:"snippet,omitzero"`
}

// In a message, square brackets make links and braces make placeholders.
var inert = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// Write writes one run that holds the alerts.
func Write(w io.Writer, alerts []Alert) error {
	r := run{Results: []result{}}
	driver := &r.Tool.Driver
	driver.Name, driver.Rules = "whackamole", []rule{}
	seen := map[string]int{}
	for _, a := range alerts {
		index := slices.IndexFunc(driver.Rules, func(r rule) bool { return r.ID == a.Rule.ID })
		if index < 0 {
			index = len(driver.Rules)
			summary := cmp.Or(a.Rule.Summary, a.Rule.ID)
			description := cmp.Or(a.Rule.Description, summary)
			driver.Rules = append(driver.Rules, rule{a.Rule.ID, text{summary}, text{description}, text{cmp.Or(a.Rule.Help, description)}})
		}
		item := result{RuleID: a.Rule.ID, RuleIndex: index, Level: "warning", Message: text{inert.Replace(escape.Line(a.Message))}}
		if a.Error {
			item.Level = "error"
		}
		hash := fmt.Sprintf("%.8x", sha256.Sum256([]byte(a.Rule.ID+"\x00"+escape.Lines(a.Identity))))
		seen[hash]++
		item.Fingerprints.Line = fmt.Sprintf("%s:%d", hash, seen[hash])
		at, line := &item.Locations[0].Physical, max(a.Line, 1)
		at.Artifact.URI = (&url.URL{Path: strings.TrimLeft(a.File, "/")}).String()
		at.Region = region{line, 1, line, a.Width + 1, text{escape.Lines(a.Snippet)}}
		r.Results = append(r.Results, item)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(log{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]run{r}})
}
