package critic

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/whackamole/whackamole/internal/timeparse"
	"github.com/whackamole/whackamole/rubric/internal/outline"
)

var numberWords = []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}

func number(word string) float64 {
	if n, err := strconv.ParseFloat(word, 64); err == nil {
		return n
	}
	return float64(slices.Index(numberWords, strings.ToLower(word)))
}

var (
	score       = regexp.MustCompile(`(?i)(?:^|[^\w/.])([0-5](?:\.\d)?|zero|one|two|three|four|five)[*_ ]*(?:/|out of|of)[ *_]*(?:5|five)\b|^\W*([0-5])\W*$`)
	unclaimed   = regexp.MustCompile(`(?i)\b(?:not|reach\w*|for|be|until|than)\W+(?:\w+ )?5 ?/ ?5`)
	ofCertainty = regexp.MustCompile(`(?i)confiden`)
)

// highestScore returns the most that a plan claims for itself, and where. Of
// several scores a lower one may be history, so only the highest proves anything.
func highestScore(statement []outline.Passage) (highest float64, at outline.Passage) {
	for _, s := range statement {
		if s.Field() != confidenceField.name && (s.Under(observabilityField.name) || !ofCertainty.MatchString(s.Label+s.Text)) {
			continue
		}
		for _, m := range score.FindAllStringSubmatch(unclaimed.ReplaceAllString(s.Text, ""), -1) {
			if n := number(m[1] + m[2]); n > highest || at.Text == "" {
				highest, at = n, s
			}
		}
	}
	return highest, at
}

const month = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var (
	date = regexp.MustCompile(`(?i)\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|` +
		`(?:\d\d?(?:st|nd|rd|th)? (?:of )?` + month + `|` + month + ` \d\d?(?:st|nd|rd|th)?\b)(?:,? \d{4})?)|` +
		`\b(\d{1,4}|an?|` + strings.Join(numberWords, "|") + `) (day|week|month|year)s? ago`)
	recently = regexp.MustCompile(`(?i)\b(?:today|yesterday|tonight|last night|this (?:morning|afternoon|evening|week)|(?:just|right) now|(?:hours?|minutes) ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day|re-?checked|again)\b`)
	checked  = regexp.MustCompile(`(?i)\b(?:check|verif|confirm|look|pull|reproduc|as of|still)`)
	// otherEvent marks a date that may be of something else than the check.
	otherEvent = regexp.MustCompile(`(?i)\b(?:since|merged|landed|introduced|added|changed|touched|modified|edit\w*|dated?|from|released|written|first|began|started|opened|filed|before|after|until)\b[^,;]*$`)
)

// lastChecked returns the age in days of the latest date in a status of main, and
// whether that is surely the date of the check. The age is 0 if there is none.
func lastChecked(statement []outline.Passage, now time.Time) (age int, at outline.Passage, sure bool) {
	unclear := false
	for _, s := range statement {
		said := strings.Join(strings.Fields(s.Label+" "+s.Text), " ")
		isStatus := s.Field() == mainField.name || s.Field() == "" && checked.MatchString(said)
		unclear = unclear || recently.MatchString(said)
		for _, m := range date.FindAllStringSubmatchIndex(said, -1) {
			days, ok := daysSince(said[m[0]:m[1]], now)
			if unclear = unclear || !ok; ok && (at.Text == "" || days < age) {
				age, at, sure = days, s, isStatus && !otherEvent.MatchString(said[max(0, m[0]-80):m[0]])
			}
		}
	}
	return age, at, sure && !unclear
}

// daysSince takes a date with no year to be the latest such day.
func daysSince(when string, now time.Time) (int, bool) {
	when = strings.ToLower(when)
	if m := date.FindStringSubmatch(when); m[1] != "" {
		return int(max(1, number(m[1]))) * map[string]int{"day": 1, "week": 7, "month": 30, "year": 365}[m[2]], true
	}
	const day = 24 * time.Hour
	today := now.UTC().Truncate(day)
	when = strings.NewReplacer("sept ", "sep ", "sept. ", "sep ", ". ", " ", " of ", " ").Replace(when + " ")
	then, _, err := timeparse.Parse(when)
	if err != nil {
		if then, _, err = timeparse.Parse(when + strconv.Itoa(today.Year())); then.After(today.Add(day)) {
			then = then.AddDate(-1, 0, 0)
		}
	}
	return int(today.Sub(then) / day), err == nil
}
