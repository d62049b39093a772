package text

// FixPoints is how many points of [Suspicion] make a change a fix.
const FixPoints = 6

// The cues are the grammar of a fix's message. Their phrases are written by
// meaning, and only their points are fitted to labelled commits.

// verbCues are matched where a title has its verb, in any inflection.
var verbCues = []cue{
	{"fixes", 15, 1, `fix, bugfix, hotfix, unbreak, deflake, de flake, unflake, repair, solve, work around, workaround, add fix|workaround, add a|the fix|workaround`},
	{"keeps from going wrong", 12, 1, `prevent, further prevent, guard, protect, defend, safeguard, plug, mitigate, harden, robustify, tolerate, survive, cope, recover, unblock, bail,
		error out, catch, cap, clamp, escape, sanitize|sanitise, redact, account|check for, honor|honour, obey, respect, preserve, retain, propagate, correct,
		add back|bounds|check|forgotten|guard|lock|missing|mutex|nil|null|protection|retry, add a|the check|guard|lock|missing|mutex|nil|null|retry`},
	{"puts behaviour right", 7, 1, `handle, treat, reject, refuse, consider, fall back, fallback, forward, abort, invalidate, reset, clear, close, dispose, free,
		lock|unlock, await|wait, drain, flush, cancel, synchronize|synchronise, restore, reinstate, initialize|initialise, terminate, unregister, unsubscribe,
		ensure, make sure, should, must, enforce, restrict, disallow, forbid, avoid, do not, dont, never, no longer`},
	{"often puts it right", 4, 1, `only, always, keep, stop, limit, bound, skip, ignore, exclude, omit, filter, suppress, strip, trim, truncate, gate, block, defer, delay,
		check, validate, verify, detect, compare, require, fail, raise, throw, retry, accept, match, count, address, adjust, align, apply, call, cast, continue,
		decode|encode, destroy, disable, force, hold, include, increase, init, isolate, maintain, normalize|normalise, pass, prefer, quote, relax, resolve, restart,
		return, serialize, set|unset, stabilize|stabilise, surface, take, widen, pin, downgrade, patch, refresh, reload, copy, clone, wrap|unwrap, sync, notify, fixup, exit`},
	{"removes", -4, 1, `delete, deprecate, drop, remove, stop including|supporting|using|calling|depending|relying, drop|remove workaround~, drop|remove a|the workaround, improve`},
	{"adds or rearranges", -6, 1, `add, create, enable, expose, extend, implement, initial, introduce, new, provide, start, support, wire, show, log, print, display,
		bump, prepare, update, upgrade, cleanup, consolidate, convert, extract, factor, generalize, inline, merge, migrate, modernize, move, optimize|optimise,
		polish, port, refactor, rename, replace, reuse, rewrite, simplify, speed, split, tidy, unify, streamline, reorganize, restructure, deduplicate,
		fixed length|point|size|width|number|seed|port|window`},
	{"describes or tests", -30, 1, `clarify, cover, demonstrate, describe, document, explain, mention, note, reproduce, benchmark, instrument, unskip,
		test that|for, assert that, add test~|coverage|regression|benchmark~, add a|an|more|some test~|regression,
		add unit|integration|e2e|stress|fuzz|failing|missing test~, add a|an unit|integration|e2e|failing test`},
}

// faultNames are the ways in which a program fails.
const faultNames = `breakage, broken, bug, corruption, crash|crashes|crashing, deadlock|deadlocks, division by zero, double free, endless|infinite loop,
	erroneous, fallout|fallouts, flake|flakes|flakey|flakiness|flaky, hang|hanging|hangs, incorrect|incorrectly, leak~, memleak, mistaken|mistakenly,
	nil|null deref|dereference|pointer, npe, off by one, oob, out of bounds, overflow, panic|panicking|panics, race|races|racy, regression,
	segfault|segfaults, sigsegv, spurious, uaf, undefined behavior|behaviour, underflow, uninitialised|uninitialized, use after free, wrong|wrongly`

// moreFaults weigh as much in a change, and are too common in other prose for [NamesFault].
const moreFaults = `crashed, deadlocked, livelock, infinite recursion, flicker~, starvation|starve~, segv|sigbus|sigabrt, segmentation fault, divide by zero,
	data loss, overrun, overflows, regressed, unbounded, xss|csrf|redos, sql|command|header|shell injection, path traversal, vulnerability, cve|ghsa,
	dangling, unhandled|uncaught, false positive~`

// faultTools hold a fault's name, and are none.
const faultTools = `bug bounty|report, crash log|report|test|tests, leak check|checker|checks|detector|sanitizer|test|tests, race detector,
	regression coverage|test|tests, stack overflow answer`

// titleCues are matched in the rest of a title.
var titleCues = []cue{
	{"names a fault or a fix", 10, 1, faultNames + `,` + moreFaults + `, fix|fixes|fixing|bugfix|bugfixes|hotfix, a|the fix for|to|of|in, deflake, unflake, unbreak,
		work around, workaround, not working, doesnt work|compile, does not work|compile`},
	{"says what is right", 9, 1, `correct|correctly, proper|properly, appropriate|appropriately, the right, actual|actually, really, into account, account for, to work,
		safe|safely, deterministic|deterministically, gracefully, portability, reliable|reliably|reliability|unreliable, resilient, robust, stability,
		to|and avoid|prevent|ensure|preserve|stop|protect, prevents|honors|respects|restores|preserves, honor, respect, satisfy, guard|protect|protection against,
		so that|it, must, should|shouldnt, need|needs to, unlock, nil|null|bounds check~`},
	{"says what was amiss", 3, 1, `does|do|did|could|is|are|was|were not, doesnt|didnt|couldnt|isnt|arent|wasnt, not being|getting, cannot|cant, unable to, never, no longer,
		broke|breaks, stuck, lost|loss, timing|times out, raises|throws, missing|missed, forgot|forgotten, mismatch~, fail~, failure~, inadvertently,
		accidental|accidentally, unexpected|unexpectedly, unintended, unwanted, inconsistent|inconsistency, bogus, bad, premature|prematurely, excessive,
		conflict~, collision~, problem~, issue~, bugs`},
	{"names an occasion", 5, 2, `when|whenever, if, unless, while, during, in case, upon, under, after, before, until, even, early|earlier, twice, again, already, still, too, also,
		on|at close|error|errors|failure|shutdown|exit|startup|reload|restart|reconnect|disconnect|timeout|cancel|destroy|delete|retry|removal`},
	{"names a platform", 4, 1, `32bit, aix, android, arm|arm64, big endian, cygwin, darwin, freebsd|netbsd|openbsd, ios, mac|macos|osx, mingw, msvc, musl, solaris, unix,
		win|win32|windows, jruby, safari, firefox, qemu, asan|tsan`},
	{"names an edge case", 3, 2, `corrupt~, deleted, duplicate, empty, expired, invalid, large, leading|trailing, malformed, negative, nil|none|null|nan|undefined, oversized,
		partial, orphaned, stale, unknown, unsupported, zero, blank, bounds, nonexistent, closed, cancelled|canceled, unset, disabled, concurrent|concurrently,
		edge|corner case~, error~, exception~, oom, timeout~, close|closing, connection~, shutdown, teardown, check, mutex, detection, fallback, handle|handling,
		idempotent, return code~|value, validation, compat|compatible|compatibility, calculation, ordering, escaping, state, reset`},
	{"narrows the case", 1, 2, `only, always, instead of, not, in, on, with, without`},
	{"tunes or tidies", -4, 1, `acquisition, allocation~|allocs, contention, copies|copying, efficient|efficiency, fast path, faster, optimize|optimization~, overhead,
		perf|performance, recalculate|recompute, speed, memory usage, false sharing, lazy|lazily, boilerplate, cleanups, dead code, deprecated|deprecation~,
		duplication, global|globals, improvements, needless|needlessly, obsolete, readability, redundant, refactor~, simplify, unnecessary|unneeded, unused,
		useless, legacy, helper~, consistency, todo~, # #`},
	{"is about text, tests or options", -5, 1, faultTools + `, comment~, description~, example~, links, demo, minor, naming|name|names, style, trivial, website, text,
		statement, note~, guide, markdown, badge, sample, changeset, typing, error|log message~, warning, benchmark~, test case~|for, tests for, coverage, a|the|its fix,
		ability, by default, configurable, experimental, support for, optional, automatically, if|when|where available|needed|possible|necessary`},
	{"is about a checker's findings", -11, 1, `warnings, findings, violations, offenses, suggestions, after rebase, n # queries|query|issue~`},
}

// bodyCues are matched in the opening of a body.
var bodyCues = []cue{
	{"admits a fault", 5, 1, `fix~ both|by|it|that|these|this|a|an|the|two, this|commit|patch|pr|change|which|that fixes|corrects|solves|resolves, to fix,
		my|the|this fix|bug, root cause, avoid|prevent|solve|address|correct this|that, work~ around, asan|tsan|ubsan|msan|addresssanitizer|threadsanitizer,
		coverity, valgrind, syzbot, oss fuzz, found|spotted|reported|caught|detected by, pointed out by, reproduce~|reproducer|repro, verified by|in|with test`},
	{"names a fault", 2, 2, faultNames + `,` + moreFaults + `, attacker, malicious, corrupt~, exhaustion, forever, indefinitely, hung, intermittent|intermittently,
		panicked, racing, stuck, undefined, dereference~, clobber~, oom`},
	{"gives a consequence", 6, 1, `caused|causes|causing, can|could|may|might|will|would cause|lead|result|trigger|end, due to, lead~|led to, result~ in, end~ up, leaving`},
	{"tells of a failure", 4, 1, `can|could|may|might|will|would fail|break|throw|raise|return|miss|get|block|never|not, fail~ to|with|because|on|when|if|in|due, to fail,
		is|are|was|were|been|started failing, not work~, doesnt|didnt work|compile|build, threw, time~ out, broke|breaks, unable to, build|test|ci failure~`},
	{"calls it wrong", 1, 2, `accidentally, bogus, buggy, erroneously, forgot|forgotten, garbage, inaccurate, inadvertently, lost, mismatch~, missed, mistake, oversight,
		overlooked, silently, stale, too early|late|soon|small|short|strict, prematurely, unconditionally, unexpected|unexpectedly, unintended|unintentionally,
		inconsistent, improperly, falsely, fix~, fail~, failure~, invalid, ignored, truncated, dropped, missing, throws|raises, problem~,
		issue where|when|with, an|the|this issue, happen~, occur~, sometimes|occasionally, twice, introduced by|in|with, follow up to`},
	{"tells what did not happen", 2, 2, `was|were|did|is|are|does not, wasnt|werent|didnt|isnt|arent|doesnt, not being|getting, was|were being|only|still|always, never,
		otherwise, without this|it|that, even if|when|though|after, despite, but|however, previously, before this, assumed|assumes`},
	{"tells in which state", 2, 3, `after, before, during, when, while, assertion, cleared, closed, concurrently, condition, destroyed, empty, error, exception, freed,
		nil|null, reset, returned|returns, timeout, timing, wait, already, lock`},
	{"says what is right", 2, 1, `correct|correctly, ensure~, make~ sure, must, prevent~, properly, should, supposed to, guard~, need|needs to, as expected|intended`},
	{"offers or tidies", -4, 3, `a new, ability, add a|support, adds, allow|allows, can now, configurable, enables, experimental, expose|exposes, feature, functionality,
		implement|implements, introduce|introduces, option|optionally, possible to, provides, support for, use case~, useful|helpful|handy, this adds|allows|lets|enables,
		clarity|clarify, cleanup, clearer|cleaner|easier|simpler|nice|nicer, convert, deprecated, improves, migrate, no longer needed|used|necessary,
		not needed|necessary|used, no need|reason|point, now that, readability|readable, redundant, refactor~, simplify~, unnecessary, unused, dead code, maintain,
		consistency, docs|docstring|document|documentation, lint|linter, readme, typo~, wording`},
	{"has another purpose", -7, 2, `allocations, benchmark~, cost|costly|expensive, efficient|efficiency|inefficient, faster|cheaper, improvement, ns op, optimize~|optimization~,
		overhead, performance, profiling, reduces|saves, speedup, speed~ up, throughput, hot path, memory usage, no behavior|behaviour|behavioral|functional|logic change~,
		no change~ in|of behavior|behaviour|functionality, same behavior|behaviour, harmless, in preparation, prepare~ for, upcoming,
		following|future|later|next|preceding|previous|subsequent commit~|patch~|pr|change~`},
	{"only seems to name a fault", 0, 1, faultTools + `, no|any regression~|bug~|fix~, not a bug|fix|regression|problem, doesnt|not fix, as a result, fix~ #|https, pr fixes fixes`},
}
