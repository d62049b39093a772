// Package rubric gates fixes for flaky tests. Most such fixes are a retry, a
// longer timeout or a weaker assertion; the rubric rejects those, and approves
// a fix only when it belongs to a known class and shows that class's evidence.
//
// Code rejects what it can prove, and a [Judge], a model or a person, reads the
// rest. Only a judge approves a plan, with quotes that are checked.
//
// [Review] judges a written plan. Its [Result] cites rule IDs and quotes the
// plan, and [Result.Comment] renders it for a ticket. [ReviewDiff] finds the
// banned moves in code, and [ReviewPull] also reads the change's description. A
// rejection is a result, not an error, and whatever is unsure is [NeedsHuman].
//
// [Default] prints the rules as YAML, and [Load] reads a team's amendments.
package rubric
