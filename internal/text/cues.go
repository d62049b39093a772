package text

// FixPoints is how many points of [Suspicion] make a change a fix.
const FixPoints = 6

// The cues are the grammar of a fix's message. Their phrases are written by
// meaning, and only their points are fitted to labelled commits.

// verbCues are matched where a title has its verb, in any inflection.
var verbCues = []cue{
	{"fixes", 15, 1, `fix, bugfix, hotfix, unbreak, deflake, de flake, unflake, repair, solve, work around, workaround, add fix|workaround, add a|the fix|workaround`},
	{"fixes what only explains", 4, 1, `fix|correct … naming|example|examples|snippet|demo|instructions|annotations|hints|changeset|todo|todos`},
	{"keeps from going wrong", 14, 1, `prevent, further prevent, guard, defend, safeguard, plug, mitigate, harden, robustify, tolerate, survive, cope, recover, unblock, bail,
		error out, catch, cap, clamp, escape, sanitize|sanitise, redact, account|check for, honor|honour, obey, respect, preserve, retain, propagate, correct, reject, refuse,
		add bounds|check|forgotten|guard|lock|mutex|nil|null|protection, add a|the check|guard|lock|mutex|nil|null, make … work|compile|pass|compatible|compliant`},
	{"puts behaviour right", 7, 1, `handle, treat, consider, fall back, fallback, abort, invalidate, reset, clear, close, dispose, free, rewind, discard, drain, flush, cancel,
		unlock, await|wait, reinstate, add|bring back, initialize|initialise, terminate, unregister|deregister, unsubscribe, reconnect, reraise|rethrow, swallow, protect, relax,
		ensure|assure, make sure, guarantee, throw, destroy, strip, should, must, do not, dont, never, no longer, stabilize|stabilise, adapt, add missing, add a|the missing,
		whoops|oops, enforce … limit|limits, improve … handling|detection|parsing|stability|reliability|compatibility,
		increase|extend|raise|bump … timeout|timeouts|tolerance|deadline`},
	{"often puts it right", 3, 1, `always, keep, stop, limit, bound, skip, ignore, exclude, omit, filter, trim, truncate, gate, block, defer, delay, avoid, restore,
		check, validate, detect, compare, fail, raise, retry, accept, match, count, address, adjust, align, apply, call, cast, continue, lock, forward, mask,
		decode|encode, deserialize, disable, force, hold, include, increase, init, isolate, maintain, normalize|normalise, pass, prefer, quote, resolve, restart,
		return, serialize, set|unset, take, widen, pin, downgrade, patch, refresh, reload, copy, clone, wrap|unwrap, fixup, exit, loosen, remember, recompute|recalculate, rebuild,
		coerce, constrain, restrict, contain, populate, prioritize, scope, resend, reschedule, resume, shut down, kill, evict, expire, unquote|unescape`},
	{"tightens or loosens", 1, 1, `only, enforce, disallow, forbid, require, verify, suppress, silence, surface, notify, sync|synchronize|synchronise, allow, permit, let`},
	{"may be a safeguard", -1, 1, `add … check|checks|guard|lock|handling|timeout|retry|retries|limit|validation|workaround|fallback|sleep|delay,
		update|remove|delete|drop|move|replace|cleanup|clean … when|if|on|upon|after|before`},
	{"changes or removes", -6, 1, `delete, deprecate, drop, remove, stop supporting|using|depending|relying, drop|remove … workaround|workarounds, improve,
		update, upgrade, replace, move, cleanup, convert, avoid … unnecessary|unneeded|needless|redundant|extra|copy|copies|copying|allocation|allocations|allocating`},
	{"adds or rearranges", -7, 1, `add, create, enable, expose, extend, implement, initial, introduce, new, provide, start, support, wire, show, log, print, display, warn, teach,
		bump, prepare, consolidate, extract, factor, generalize, inline, merge, migrate, modernize, optimize|optimise, enhance, promote, tweak, get rid,
		abstract, adopt, annotate, centralize, decouple, flatten, fold, integrate, parallelize, preallocate, regenerate, revise, rework, share, setup, set up,
		polish, port, refactor, rename, reuse, rewrite, simplify, speed, split, tidy, unify, streamline, reorganize, restructure, deduplicate,
		fixed length|point|size|width|number|seed|port|window, fixed # added|allowed|documented|deprecated|removed|improved`},
	{"describes or tests", -30, 1, `clarify, cover, demonstrate, describe, document, explain, mention, note, reproduce, benchmark, instrument, unskip, reword|rephrase, make clear,
		test that|for|if|whether, assert that, add test~|coverage|regression|benchmark~, add a|an|more|some test~|regression,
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
		work around, workaround, fixups, glitch, not working, doesnt work|compile, does not work|compile`},
	{"names a failure", 4, 1, `*error, fails|failed|failing, throwing|raising|thrown, incompatible|incompatibility, unstable, flaps|flapping|flapper|flappers, fatal,
		error|errors when|on|if, test|build|ci|compile|compilation failure~|error~`},
	{"says what is right", 9, 1, `correct|correctly, proper|properly, appropriate|appropriately, the right, actual|actually, really, into account, account for, to work, safe|safely,
		deterministic|deterministically, gracefully, portability, reliable|reliably|reliability|unreliable, resilient, robust, stability,
		to|and avoid|prevent|ensure|preserve|stop|protect, prevents|honors|respects|restores|preserves, honor, respect, satisfy, guard|protect|protection against, according to,
		regardless, so that|it, must, should|shouldnt, need|needs to, unlock, nil|null|bounds check~`},
	{"says what was amiss", 3, 1, `does|do|did|could|is|are|was|were not, doesnt|didnt|couldnt|isnt|arent|wasnt|wont, not being|getting, cannot|cant, unable to, never, no longer,
		broke|breaks, stuck, lost|loss, timing|times out, raises|throws, due to, causes|causing, missing|missed, forgot|forgotten, mismatch~, fail, failure~, inadvertently,
		accidental|accidentally, unexpected|unexpectedly, unintended, unwanted, inconsistent|inconsistency, bogus, bad, premature|prematurely, excessive, conflict~, collision~,
		problem~, issue~, bugs, potential, stalled|stalls, frozen|freeze|freezes, blocked, dropped|dropping, overwriting, mutating, shadowing, circular, double`},
	{"names an occasion", 4, 2, `when|whenever, if, unless, while, during, in case, upon, under, after, before, until, even, early|earlier, twice, only once, again, already, still,
		too, also, on|at close|error|errors|failure|shutdown|exit|startup|reload|restart|reconnect|disconnect|timeout|cancel|destroy|delete|retry|removal`},
	{"names a platform", 3, 1, `32bit, aix, android, arm|arm64, big endian, cygwin, darwin, freebsd|netbsd|openbsd, ios, mac|macos|osx, mingw, msvc, musl, solaris, unix,
		win|win32|windows, jruby, safari, firefox, qemu, asan|tsan, python|go|java|jdk|ruby|node|gcc|clang|openssl|rails|linux #, jdk8|jdk11|jdk17|jdk21, older, pypy, wasm|emscripten,
		os x, alpine, s390x, riscv, linker`},
	{"names an edge case", 3, 2, `corrupt~, deleted, duplicate, empty, expired, invalid, large, leading|trailing, malformed, negative, nil|none|null|nan|undefined, oversized,
		partial, orphaned, stale, unknown, unsupported, zero, blank, bounds, nonexistent, falsy|nullish, nested, transient, aborted, destroyed, symlink~, unicode|utf,
		case insensitive|sensitive, closed, cancelled|canceled, unset, disabled, concurrent|concurrently, edge|corner case~, oom, timeout~, close|closing, connection~, shutdown,
		teardown, check, mutex, detection, fallback, handle|handling, idempotent, return code~|value, compatible|compatibility, calculation, ordering, escaping, state, reset`},
	{"narrows the case", 1, 2, `only, always, instead of, error~, exception~, not, in, on, with, without`},
	{"tunes or tidies", -4, 1, `acquisition, allocation~|allocs, contention, copies|copying, efficient|efficiency, fast path, faster, optimize|optimization~, overhead,
		perf|performance, recalculate|recompute, speed, memory usage, false sharing, lazy|lazily, boilerplate, cleanups, dead code, deprecated|deprecation~, duplication,
		global|globals, improvements, needless|needlessly, obsolete, should be|use|log|support|have, readability, redundant, refactor~, simplify, unnecessary|unneeded, unused, useless,
		legacy, helper~, consistency, todo~, to # #`},
	{"is about text, tests or options", -5, 1, faultTools + `, comment~, description~, example~, links, demo, minor, naming|name|names, style, trivial, website, text,
		statement, note~, guide, badge, sample, typing, type checking|annotations, markdown, changeset, error|log message~, warning, benchmark~, test case~|for, coverage, a|the|its fix,
		ability, by default, configurable, experimental, support for, optional, automatically, if|when|where available|needed|possible|necessary`},
	{"is about automation", -3, 1, `workflow~, job|jobs, action|actions, github, pr|prs, forks, dependabot`},
	{"is about a checker's findings", -14, 1, `warnings, findings, code scanning, sonar|lgtm|codacy, analyzer|analyser warning, violations, offenses, suggestions, after rebase,
		rebase fixes, n # queries|query|issue~`},
}

// bodyCues are matched in the opening of a body.
var bodyCues = []cue{
	{"admits a fault", 4, 1, `fix~ both|by|it|that|these|this|a|an|the|two, this|commit|patch|pr|change|which|that fixes|corrects|solves|resolves, to fix,
		my|the|this fix|bug, root cause, avoid|prevent|solve|address|correct this|that, work~ around, asan|tsan|ubsan|msan|addresssanitizer|threadsanitizer,
		coverity, valgrind, syzbot, oss fuzz, found|spotted|reported|caught|detected by, pointed out by, reproduce~|reproducer|repro, verified by|in|with test`},
	{"names a fault", 1, 2, faultNames + `,` + moreFaults + `, attacker, malicious, corrupt~, exhaustion, forever, indefinitely, hung, *error,
		panicked, racing, stuck, undefined, dereference~, clobber~, oom`},
	{"tells of chance", 6, 1, `is|are|was|were|been flaky|flakey|flaking, flaky|flakey test~|failure~, reduce~|causing|test flake~|flakiness, intermittent|intermittently,
		sporadic|sporadically, occasional|occasionally, unstable, more stable|reliable`},
	{"admits a slip", 4, 1, `accidentally, inadvertently, unintentionally, forgot|forgotten, missed, mistake, oversight, overlooked, regression in|from|introduced|caused`},
	{"gives a consequence", 6, 1, `caused|causes|causing, can|could|may|might|will|would cause|lead|result|trigger|end, due to, lead~|led to, result~ in, end~ up, leaving`},
	{"tells of a failure", 4, 1, `can|could|may|might|will|would fail|break|throw|raise|return|miss|get|block|never|not, fail~ to|with|because|on|when|if|in|due, to fail,
		is|are|was|were|been|started failing, not work~, doesnt|didnt work|compile|build, threw, time~ out, broke|breaks, unable to, build|test|ci failure~`},
	{"calls it wrong", 2, 2, `bogus, buggy, erroneously, garbage, inaccurate, lost, mismatch~, silently, edge|corner case~, in some|rare|certain cases, stale,
		too early|late|soon|small|short|strict, prematurely, unconditionally, unexpected|unexpectedly, unintended, inconsistent, improperly, falsely, fix~, fail~, failure~, invalid,
		ignored, truncated, dropped, missing, throws|raises, problem~, solution, issue where|when|with, an|the|this issue, happen~, occur~, sometimes, twice, introduced by|in|with,
		follow up to`},
	{"tells what did not happen", 2, 2, `was|were|did|is|are|does not, wasnt|werent|didnt|isnt|arent|doesnt, not being|getting, was|were being|only|still|always, never,
		otherwise, without this|it|that, even if|when|though|after, despite, but|however, previously, before this, assumed|assumes`},
	{"tells in which state", 2, 3, `after, before, during, when, while, assertion, cleared, closed, concurrently, condition, destroyed, empty, error, exception, freed,
		nil|null, reset, returned|returns, timeout, timing, wait, already, lock`},
	{"says what is right", 1, 1, `correct|correctly, ensure~, make~ sure, must, prevent~, properly, should, supposed to, guard~, need|needs to, as expected|intended`},
	{"offers or tidies", -4, 3, `a new, ability, add a|support, adds, allow|allows, can now, configurable, enables, experimental, expose|exposes, feature, functionality,
		implement|implements, introduce|introduces, option|optionally, possible to, provides, support for, use case~, useful|helpful|handy, this adds|allows|lets|enables,
		clarity|clarify, cleanup, clearer|cleaner|easier|simpler|nice|nicer, convert, deprecated, improves, migrate, no longer needed|used|necessary,
		not needed|necessary|used, no need|reason|point, now that, readability|readable, redundant, refactor~, simplify~, unnecessary, unused, dead code, maintain,
		consistency, debugging|diagnose|troubleshoot~, visibility|observability, docs|docstring|document|documentation, lint|linter, readme, typo~, wording, also fix~`},
	{"has another purpose", -6, 2, `allocations, benchmark~, cost|costly|expensive, efficient|efficiency|inefficient, faster|cheaper, improvement, ns op, optimize~|optimization~,
		overhead, performance, profiling, reduces|saves, speedup, speed~ up, throughput, hot path, memory usage, lazy|lazily, latency, slower, caching,
		no behavior|behaviour|behavioral|functional|logic change~, no change~ in|of behavior|behaviour|functionality, same behavior|behaviour, harmless, in preparation, prepare~ for,
		upcoming, following|future|later|next|preceding|previous|subsequent commit~|patch~|pr|change~`},
	{"only seems to name a fault", 0, 1, faultTools + `, no|any regression~|bug~|fix~, not a bug|fix|regression|problem, doesnt|not fix, as a result, fix~ #|https, pr fixes fixes`},
}
