// Package sarif writes findings in SARIF 2.1.0, which code scanning services
// show beside the code.
package sarif

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/whackamole/whackamole/internal/escape"
)

// An Alert is one finding.
type Alert struct {
	Rule, RuleSummary string
	Certain           bool // an error, and not a warning
	Message, Snippet  string
	File              string
	Line              int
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
}

type text struct {
	Text string `json:"text"`
}

type result struct {
	RuleID    string      `json:"ruleId"`
	RuleIndex int         `json:"ruleIndex"`
	Level     string      `json:"level"`
	Message   text        `json:"message"`
	Locations [1]location `json:"locations"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int  `json:"startLine"`
			Snippet   text `json:"snippet,omitzero"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// In a message, square brackets make links and braces make placeholders.
var inert = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// Write writes one run that holds the alerts.
func Write(w io.Writer, alerts []Alert) error {
	r := run{Results: []result{}}
	driver := &r.Tool.Driver
	driver.Name, driver.Rules = "whackamole", []rule{}
	for _, a := range alerts {
		index := slices.IndexFunc(driver.Rules, func(r rule) bool { return r.ID == a.Rule })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, rule{a.Rule, text{cmp.Or(a.RuleSummary, a.Rule)}})
		}
		item := result{RuleID: a.Rule, RuleIndex: index, Level: "warning", Message: text{inert.Replace(escape.Line(a.Message))}}
		if a.Certain {
			item.Level = "error"
		}
		at := &item.Locations[0].Physical
		at.Artifact.URI = (&url.URL{Path: strings.TrimLeft(a.File, "/")}).String()
		at.Region.StartLine, at.Region.Snippet.Text = max(a.Line, 1), escape.Lines(a.Snippet)
		r.Results = append(r.Results, item)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(log{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]run{r}})
}
