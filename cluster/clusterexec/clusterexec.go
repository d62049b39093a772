// Package clusterexec lets a command regroup a scan. Package cluster itself
// starts no process.
package clusterexec

import (
	"github.com/whackamole/whackamole/cluster"
	"github.com/whackamole/whackamole/internal/reader/shell"
)

// Analyst is [cluster.PromptAnalyst] with a shell line, which reads the prompt on
// its standard input and prints the reply.
func Analyst(line string) cluster.Grouper { return cluster.PromptAnalyst(shell.Reader(line)) }
