// Package whackamole is the root of a library for teams that keep fixing the
// same bug. It holds no code: import the package for the job at hand.
//
//   - [github.com/whackamole/whackamole/cluster] finds the classes of bugs that keep coming back, and its
//     sub-packages sites and check find what a class has left unfixed.
//   - [github.com/whackamole/whackamole/signature] scores a class again, exactly, and its
//     sub-package ledger says whether each fix held.
//   - [github.com/whackamole/whackamole/umbrella] drafts one issue for a class's root cause, and its
//     sub-packages diagnose and repair guide the fix.
//   - [github.com/whackamole/whackamole/flaky] triages CI jobs and tests.
//   - [github.com/whackamole/whackamole/rubric] judges plans and diffs that claim to fix a flaky test.
//   - [github.com/whackamole/whackamole/gitsource] and [github.com/whackamole/whackamole/ghsource]
//     read a history into the model of [github.com/whackamole/whackamole/churn].
//   - [github.com/whackamole/whackamole/secrets] redacts what a program prints besides the reports.
//
// The program in examples/whackamole drives them all from the command line.
package whackamole
