// Package flaky tells what in a project's CI is flaky, what is simply broken,
// and what it costs. It writes no file but the history of tests that it is given.
//
// [TriageJobs] classes CI jobs, from a [RunSource] such as a ghsource.Source or
// the result of [ReadJobs]. [TriageTests] classes tests, from their reports,
// and follows them over time.
// [CheckChurn] says whether CI as a whole has begun to cost more than it protects.
//
// Jobs and tests get a [Class] by one rule. What the package reports are signs
// of instability with their evidence, and never a root cause. The wording of
// its reports may change; their JSON keys stay.
package flaky
