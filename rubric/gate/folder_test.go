package gate_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/rubric/gate"
)

const waiting = "---\nstate: Triage\nproject: Crew\nlabels: flaky-implementation\n---\n"

// A desk is a folder of tickets, with a clock that only a test moves.
type desk struct {
	t       testing.TB
	dir     string
	now     time.Time
	tracker *gate.Tracker
	monitor *gate.Monitor
}

func newDesk(t testing.TB) *desk {
	d := &desk{t: t, dir: t.TempDir(), now: midWindow}
	var err error
	d.tracker, err = gate.Folder(d.dir, &gate.FolderOptions{Now: func() time.Time { return d.now }})
	require.NoError(t, err)
	return d
}

func (d *desk) write(name, text string) {
	require.NoError(d.t, os.MkdirAll(filepath.Dir(filepath.Join(d.dir, name)), 0o777))
	require.NoError(d.t, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o666))
}

func (d *desk) read(name string) string {
	data, err := os.ReadFile(filepath.Join(d.dir, name))
	require.NoError(d.t, err)
	return string(data)
}

func (d *desk) replace(name, old, with string) {
	require.Contains(d.t, d.read(name), old)
	d.write(name, strings.Replace(d.read(name), old, with, 1))
}

func (d *desk) get(id string) *gate.Ticket {
	ticket, err := d.tracker.Get(d.t.Context(), id)
	require.NoError(d.t, err)
	return ticket
}

// enforce runs the gate a minute later.
func (d *desk) enforce() *gate.Digest {
	d.now = d.now.Add(time.Minute)
	digest, err := gate.Run(d.t.Context(), d.tracker, options(rubric.Enforce, d.monitor))
	require.NoError(d.t, err)
	return digest
}

// The IDs in these files were derived by the first version. If a later one derives
// others, every ticket in every tracker is judged again.
func TestVersion1FilesOpen(t *testing.T) {
	d := newDesk(t)
	require.NoError(t, os.CopyFS(d.dir, os.DirFS("testdata/v1")))
	ticket := d.get("ENG-1")
	assert.Equal(t, "Cart: wait for the total", ticket.Title)
	assert.Equal(t, []string{label, "checkout"}, ticket.Labels)
	assert.Equal(t, []string{"OPS-1"}, ticket.Links)
	assert.Equal(t, []string{"https://git.example/acme/shop/pull/7"}, ticket.PullRequests)
	assert.Equal(t, time.Date(2026, 7, 17, 0, 0, 0, 0, time.UTC), ticket.Created)
	assert.Equal(t, "A thin plan.", ticket.Description)
	assert.Equal(t, "maintainer", ticket.Comments[0].Author)
	assert.Equal(t, gate.Event{At: ticket.Created.Add(9 * time.Hour), Actor: "maintainer", From: "Backlog", To: "Triage", Stage: gate.Waiting}, ticket.History[0])

	d.now, d.monitor = afterWindow.Add(2*time.Hour), &gate.Monitor{Start: windowStart, End: windowEnd, Ticket: coordinator}
	d.tracker.Create = nil
	digest := d.enforce()
	assert.Equal(t, []string{"ENG-1 already-current"}, reasons(digest))
	assert.Equal(t, "OPS-1-filed", digest.Monitoring.Action)
}

func TestFolderKeepsWhatWasTyped(t *testing.T) {
	d := newDesk(t)
	typed := "# Cart\r\n\r\n---\r\nStatus:  triage # for now\r\nowner: checkout\r\nProject: crew\r\nLabels:\r\n  - Flaky-Implementation\r\n---\r\nA sound plan.\r\n```\r\nnever closed"
	d.write("eng-1.MD", typed)
	assert.Equal(t, []string{"eng-1"}, d.enforce().Released)
	saved := d.read("eng-1.MD")
	typed = strings.NewReplacer("Status:  triage # for now", "state: Todo", "---\r\nA", "assignee: flaky-critic\r\n---\r\nA").Replace(typed)
	assert.True(t, strings.HasPrefix(saved, typed+"\r\n\r\n## Comment by flaky-critic at 2026-07-20T00:01:00Z {#"), saved)
	assert.True(t, strings.HasSuffix(saved, "-->\r\n\r\n## Moved from triage to Todo by flaky-critic at 2026-07-20T00:01:00Z\r\n"), saved)
	assert.Empty(t, d.enforce().Agreement.Decisions)
	assert.Equal(t, saved, d.read("eng-1.MD"))
}

func TestFolderKeepsTheBytesThatItDoesNotChange(t *testing.T) {
	const front, plan = "\ufeff---\r\nproject: Crew\rlabels: flaky-implementation\n", "---\r\nsound gr\xf6\xdfer\rend\r\n\r\n\r\n"
	d := newDesk(t)
	d.write("T.md", front+"state: Triage\r\n"+plan)
	require.Equal(t, []string{"T"}, d.enforce().Released)
	kept, added, _ := strings.Cut(d.read("T.md"), "## Comment")
	assert.Equal(t, front+"state: Todo\r\nassignee: flaky-critic\r\n"+plan, kept)
	assert.Equal(t, strings.Count(added, "\n"), strings.Count(added, "\r\n"))
}

func TestFolderReadsAsPeopleSave(t *testing.T) {
	plain := "---\ntitle: Größe\nstate: Triage\nlabels: [a, b]\ncreated: 2026-07-17\n---\nThe plan.\n\n## Comment by maintainer at 2026-07-18 09:30\nFine.\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	d := newDesk(t)
	d.write("T.md", plain)
	want := d.get("T")
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "BOM": "\ufeff" + plain, "UTF-16": utf16,
		"blank lines": "\n\n" + strings.ReplaceAll(plain, "\n", "\n\n"),
		"title":       "# A ticket\nExported today\n\n" + plain,
		"case":        strings.NewReplacer("state", "STATE", "Comment by", "comment BY").Replace(plain),
		"spaces":      strings.NewReplacer(": ", ":\u00a0", " by ", "\u00a0by\t").Replace(plain),
		"quotes":      strings.NewReplacer("Größe", `"Größe"`, "[a, b]", `['a', "b"]`).Replace(plain),
		"dates":       strings.NewReplacer("2026-07-17", "17 July 2026", "2026-07-18 09:30", "Jul 18, 2026 9:30 AM").Replace(plain),
	} {
		d.write("T.md", text)
		assert.Equal(t, want, d.get("T"), name)
	}
}

func TestAPlansOwnHeadingsAreNoEntries(t *testing.T) {
	const plan = "## Comment\n## Comment on the 30s timeout\n## Moved from polling to events"
	d := newDesk(t)
	d.write("T.md", waiting+plan)
	assert.Equal(t, plan, d.get("T").Description)
}

func TestABadFileIsReportedAndKept(t *testing.T) {
	for want, text := range map[string]string{
		"has no state":                    "Just a plan.",
		"BAD.md:2: format: this version":  "---\nformat: whackamole-ticket/2\nstate: Triage\n---\n",
		"BAD.md:3: state is given twice":  "---\nstate: Triage\nstatus: Todo\n---\n",
		"BAD.md:3: write a field":         "---\nstate: Triage\noops\n---\n",
		`BAD.md:6: the date "01/02/2026"`: waiting + "## Comment by maintainer on 01/02/2026\n",
		"more than the limit of 200":      waiting + strings.Repeat("## Comment by flaky-critic\n"+bounced+"\n", 201),
		"larger than the limit of 16 MiB": waiting + strings.Repeat("x", 16<<20),
	} {
		d := newDesk(t)
		d.write("BAD.md", text)
		d.write("README.md", "Our tickets.")
		d.write("ENG-1.md", waiting+"sound")
		digest := d.enforce()
		require.Len(t, digest.Failures, 1)
		assert.Contains(t, digest.Failures[0].Reason, want)
		assert.Equal(t, []string{"ENG-1"}, digest.Released)
		assert.Len(t, d.read("BAD.md"), len(text))
	}
}

func TestLinksStayInTheFolder(t *testing.T) {
	d := newDesk(t)
	d.write("inner/T.md", waiting)
	for _, id := range []string{"inner/T", "../" + filepath.Base(d.dir) + "/inner/T", ""} {
		_, err := d.tracker.Get(t.Context(), id)
		assert.ErrorIs(t, err, gate.ErrNotFound)
	}
}

func TestPeopleWorkByEditing(t *testing.T) {
	d := newDesk(t)
	d.write("ENG-1.md", waiting+"thin")
	d.write("ENG-2.md", waiting+"banned")
	d.write("ENG-3.md", waiting+"banned plan")
	d.enforce()
	d.write("ENG-1.md", d.read("ENG-1.md")+"Causal chain: now sound\n") // below the verdict
	d.replace("ENG-2.md", "state: Triage", "state: Todo")
	d.replace("ENG-3.md", "banned plan", "better plan")
	d.replace("ENG-3.md", "state: Triage", "state: Todo")
	digest := d.enforce()
	assert.Equal(t, []string{"ENG-1"}, digest.Released)
	assert.Equal(t, []gate.Decision{{ID: "ENG-2", Verdict: rubric.Reject, State: "Todo"}}, digest.Agreement.Decisions)
	assert.Len(t, digest.Amendments, 1)

	d.replace("ENG-1.md", "state: Todo", "state: Triage")
	digest = d.enforce()
	assert.Equal(t, []string{"ENG-1 sent-back"}, reasons(digest))
	assert.Len(t, digest.Amendments, 1)
	assert.Empty(t, d.enforce().Amendments)

	d.replace("ENG-1.md", "now sound", "at last sound")
	digest = d.enforce()
	assert.Equal(t, []string{"ENG-1"}, digest.Released)
	assert.Contains(t, digest.Text(), "approve 0/1, reject 0/1")
}

func TestGatesShareAFolder(t *testing.T) {
	d := newDesk(t)
	d.write("OPS-1.md", "---\nstate: Todo\n---\n")
	d.write("ENG-1.md", waiting+"thin")
	d.enforce()
	d.write("ENG-2.md", waiting+"sound")
	d.now, d.monitor = afterWindow, &gate.Monitor{Start: windowStart, End: windowEnd, Ticket: coordinator}
	var gates sync.WaitGroup
	for range 6 {
		gates.Go(func() {
			_, err := gate.Run(t.Context(), d.tracker, options(rubric.Enforce, d.monitor))
			assert.NoError(t, err)
		})
	}
	gates.Wait()
	assert.Len(t, d.get("ENG-2").Comments, 1)
	assert.Len(t, d.get("ENG-2").History, 1)
	assert.Equal(t, 1, strings.Count(d.read("OPS-1.md"), stepMarker("finalized", "")))
	filed, err := d.tracker.List(t.Context(), gate.Query{TitleSuffix: "OPS-1 monitoring"})
	require.NoError(t, err)
	require.Len(t, filed, 1)

	action := d.get(filed[0])
	require.NoError(t, os.Rename(filepath.Join(d.dir, filed[0]+".md"), filepath.Join(d.dir, "OPS-2.md")))
	again, err := d.tracker.Create(t.Context(), d.get(coordinator), action)
	assert.ErrorIs(t, err, gate.ErrExists)
	assert.Equal(t, "OPS-2", again.ID)
}

func TestClaimsAndLeasesEndOnTime(t *testing.T) {
	entry := "## Comment by flaky-critic at 2026-07-31 {#a}\n"
	claim := entry + stepMarker("claim", "") + "\n"
	for life, text := range map[time.Duration]string{time.Hour: claim, 4 * time.Hour: claim + entry + stepMarker("action-started", "owner=a")} {
		d := newDesk(t)
		d.write("OPS-1.md", "---\nstate: Todo\n---\n"+text)
		d.now, d.monitor = afterWindow.Add(life-2*time.Minute), &gate.Monitor{Start: windowStart, End: windowEnd, Ticket: coordinator}
		assert.False(t, d.enforce().Monitoring.Finalized)
		assert.True(t, d.enforce().Monitoring.Finalized)
	}
}

func TestFolderRelease(t *testing.T) {
	d := newDesk(t)
	d.write("ENG-1.md", waiting)
	ticket := d.get("ENG-1")
	_, err := d.tracker.Release(t.Context(), ticket, "Cancelled")
	assert.ErrorContains(t, err, "only people may")
	d.replace("ENG-1.md", "Triage", "Done")
	moved, err := d.tracker.Release(t.Context(), ticket, "Todo")
	require.NoError(t, err)
	assert.False(t, moved)
	assert.Equal(t, "Done", d.get("ENG-1").State)
}

// BenchmarkIdleRun is a run that finds nothing new in 1,000 tickets.
func BenchmarkIdleRun(b *testing.B) {
	d := newDesk(b)
	for i := range 1000 {
		d.write(fmt.Sprintf("ENG-%d.md", i), waiting+strings.Repeat("A line of the plan.\n", 100)+"## Comment by flaky-critic at 2026-07-17\n"+bounced)
	}
	for b.Loop() {
		require.Len(b, d.enforce().Skipped, 1000)
	}
}
