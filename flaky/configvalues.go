package flaky

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/whackamole/whackamole/churn"
	"github.com/whackamole/whackamole/internal/escape"
)

func (config *Config) settings(section string) map[string]setting {
	if section == jobSection {
		return map[string]setting{
			"window_days":            wholeSetting(&config.Jobs.WindowDays, maxWindowDays),
			"failure_rate_threshold": fractionSetting(&config.Jobs.Threshold),
			"branch":                 textSetting(&config.Jobs.Branch),
			"include_patterns":       listSetting(&config.Jobs.Include),
			"exclude_patterns":       listSetting(&config.Jobs.Exclude),
		}
	}
	c := &config.Churn
	return map[string]setting{
		"lane": textSetting(&c.Lane),
		"frozen_since": func(n *yaml.Node) (err error) {
			c.FrozenSince, err = churn.ParseStart(n.Value)
			return err
		},
		"failure_rate":      fractionSetting(&c.FailureRate),
		"failure_streak":    wholeSetting(&c.FailureStreak, laneRuns),
		"merge_days":        numberSetting(&c.MergeDays),
		"waiting_pulls":     wholeSetting(&c.WaitingPulls, math.MaxInt32),
		"shared_file_share": fractionSetting(&c.SharedFileShare),
		"open_pulls":        wholeSetting(&c.OpenPulls, math.MaxInt32),
		"suites_per_day":    numberSetting(&c.SuitesPerDay),
		"repeat_fixes":      wholeSetting(&c.RepeatFixes, math.MaxInt32),
		"cluster_score":     wholeSetting(&c.ClusterScore, math.MaxInt32),
		"red_runs":          wholeSetting(&c.RedRuns, math.MaxInt32),
		"rescued_runs":      wholeSetting(&c.RescuedRuns, recentRuns),
		"timeout_margin":    numberSetting(&c.TimeoutMargin),
		"upkeep_share":      fractionSetting(&c.UpkeepShare),
	}
}

// A setting reads one key's value into its place.
type setting func(*yaml.Node) error

// positive reads a number above 0 and up to most. want describes it.
func positive[T int | float64](place *T, most T, want string) setting {
	return func(n *yaml.Node) error {
		digits := n.Value
		if most == 1 { // a fraction, in which a comma cannot part thousands; e-2 rounds once, and dividing twice
			digits = strings.NewReplacer(" ", "", ",", ".", "%", "e-2").Replace(digits)
		}
		value, err := strconv.ParseFloat(digits, 64)
		if *place = T(value); err != nil || *place <= 0 || *place > most || float64(*place) != value {
			return fmt.Errorf("%q is not %s", escape.Shorten(n.Value, 40), want)
		}
		return nil
	}
}

func wholeSetting(place *int, most int) setting {
	return positive(place, most, fmt.Sprint("a whole number from 1 to ", most))
}

func numberSetting(place *float64) setting {
	return positive(place, math.MaxFloat64, "a number above 0, such as 1.5")
}

func fractionSetting(place *float64) setting {
	return positive(place, 1, "a fraction above 0 and up to 1: write 0.10 or 10%")
}

func textSetting(place *string) setting {
	return func(n *yaml.Node) error {
		if *place = n.Value; n.Kind != yaml.ScalarNode {
			return errors.New("want one name")
		}
		return nil
	}
}

func listSetting(place *[]string) setting {
	return func(n *yaml.Node) error {
		if n.Kind == yaml.ScalarNode {
			n = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{n}}
		}
		if n.Kind != yaml.SequenceNode || n.Decode(place) != nil {
			return errors.New(`want a list of globs, each in quotes, such as ["test*"]`)
		}
		*place = filter(*place, func(glob string) bool { return glob != "" })
		return nil
	}
}
