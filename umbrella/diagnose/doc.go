// Package diagnose leads from a symptom to a root cause that was seen, not guessed.
//
// [Loop], [Stress], [Bisect], [Compare] and [FindLeftovers] stand alone. A [Diagnosis]
// ties them into steps that are stored under .circuit/diagnoses, and enforces two rules:
// no hypothesis without a loop that reproduces the bug, and one variable for each
// probe. It ends in spec/<slug>.md, from which a repair can start.
//
// A command is a program with its arguments, or a single line for the shell. It
// fails when it exits with any status but 0, or runs out of time. Nothing here
// checks out, stashes, resets or commits in the user's repository.
//
// The JSON of results is stable. Their Text and Markdown are for people, and may change.
package diagnose
