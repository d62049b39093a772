package filerole

import (
	"regexp"
	"strings"
)

var generatedHeader = regexp.MustCompile(`(?m)^\W+(.*generated.*\s*.*do not (edit|modify)|.*do not (edit|modify).*\s*.*generated|@generated|auto-generated\W*$)`)

// IsGenerated reports whether a comment at the top of a file says that a tool wrote it.
func IsGenerated(content string) bool {
	const headerSize = 2000
	header := strings.ToLower(content[:min(len(content), headerSize)])
	return strings.Contains(header, "generated") && generatedHeader.MatchString(header)
}
