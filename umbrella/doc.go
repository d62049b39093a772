// Package umbrella turns a cluster of recurring bugs into one issue that someone
// can start work on.
//
// [Prepare] finds the edit that the fixes share and the places that still lack it,
// grades what the evidence shows, rates the class on the repository's own scales
// and writes the draft. It writes nothing anywhere.
// [File] creates the issue, and only when it is given the [Issue.Digest] of
// exactly what was approved.
//
// A draft never invents a mechanism. Unless an analyst or the caller supplies a
// root cause whose citations hold, the cause is a hypothesis, the first task is
// the experiment that tests it, and the fix is pending confirmation.
package umbrella
