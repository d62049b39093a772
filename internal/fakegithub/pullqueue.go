package fakegithub

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/go-github/v62/github"
)

// A PullStatus is what only GraphQL tells of a pull request.
type PullStatus struct {
	Ready     time.Time // when it stopped being a draft
	Checks    string    // such as "PENDING"; empty if it has none
	Review    string    // such as "APPROVED"; empty if none is required
	Mergeable string    // such as "CONFLICTING"; empty means "MERGEABLE"
	// ChecksForbidden gives null and an error for its checks, as an app's token may get.
	ChecksForbidden bool
	FilesNull       bool // as for a very large diff
}

// ServePullQueue answers the query for the queue of pull requests. Those that
// statuses does not name, by number, have the zero status.
func (r *Repo) ServePullQueue(statuses map[int]PullStatus) {
	r.server.HandleGraphQL("PullQueue", func(c *Call) {
		var variables struct {
			Owner, Name, After string
			States             []string
		}
		if !c.Decode(&variables) {
			return
		}
		if variables.Owner+"/"+variables.Name != r.Name {
			c.GraphQLError("NOT_FOUND", "Could not resolve to a Repository")
			return
		}
		pulls := slices.DeleteFunc(r.listed(), func(i *Issue) bool { return i.Pull == nil || !slices.Contains(variables.States, i.queueState()) })
		slices.SortStableFunc(pulls, func(a, b *Issue) int { return b.updated().Compare(a.updated()) })
		start, _ := strconv.Atoi(variables.After)
		var data struct {
			Repository struct {
				PullRequests nodeList[shownQueuedPull] `json:"pullRequests"`
			} `json:"repository"`
		}
		var problems []problem
		data.Repository.PullRequests = listNodes(pulls, start, 25, func(i *Issue) shownQueuedPull {
			if statuses[i.Number].ChecksForbidden {
				problems = append(problems, problem{"FORBIDDEN", "Resource not accessible by integration"})
			}
			return showQueuedPull(i, statuses[i.Number])
		})
		c.JSON(http.StatusOK, graphQLReply{data, problems})
	})
}

func (i *Issue) queueState() string {
	if state, _ := i.state(); state == "open" {
		return "OPEN"
	} else if i.mergedAt() != nil {
		return "MERGED"
	}
	return "CLOSED"
}

type nodeList[T any] struct {
	PageInfo struct {
		HasNextPage bool   `json:"hasNextPage"`
		EndCursor   string `json:"endCursor"`
	} `json:"pageInfo"`
	Nodes []T `json:"nodes"`
}

func listNodes[T, Shown any](items []T, start, size int, show func(T) Shown) (list nodeList[Shown]) {
	end := min(start+size, len(items))
	list.Nodes = mapped(items[min(start, end):end], show)
	list.PageInfo.HasNextPage, list.PageInfo.EndCursor = end < len(items), strconv.Itoa(end)
	return list
}

type (
	shownQueuedPull struct {
		Number         int                   `json:"number"`
		IsDraft        bool                  `json:"isDraft"`
		Merged         bool                  `json:"merged"`
		CreatedAt      *github.Timestamp     `json:"createdAt"`
		UpdatedAt      *github.Timestamp     `json:"updatedAt"`
		ClosedAt       *github.Timestamp     `json:"closedAt"`
		Mergeable      string                `json:"mergeable"`
		ReviewDecision *string               `json:"reviewDecision"`
		Files          *nodeList[shownPath]  `json:"files"`
		TimelineItems  nodeList[shownReady]  `json:"timelineItems"`
		Commits        nodeList[shownChecks] `json:"commits"`
	}
	shownPath struct {
		Path string `json:"path"`
	}
	shownReady struct {
		CreatedAt time.Time `json:"createdAt"`
	}
	shownChecks struct {
		Commit struct {
			Rollup *shownRollup `json:"statusCheckRollup"`
		} `json:"commit"`
	}
	shownRollup struct {
		State string `json:"state"`
	}
)

func showQueuedPull(i *Issue, status PullStatus) shownQueuedPull {
	_, closed := i.state()
	shown := shownQueuedPull{
		Number: i.Number, IsDraft: i.Pull.Draft, Merged: i.mergedAt() != nil,
		CreatedAt: stamp(i.created()), UpdatedAt: stamp(i.updated()), ClosedAt: closed,
		Mergeable: cmp.Or(status.Mergeable, "MERGEABLE"), ReviewDecision: orNull(status.Review),
	}
	if !status.FilesNull {
		shown.Files = ptr(listNodes(i.Pull.Files, 0, 100, func(f File) shownPath { return shownPath{f.Name} }))
	}
	shown.Commits.Nodes = make([]shownChecks, 1)
	if status.Checks != "" && !status.ChecksForbidden {
		shown.Commits.Nodes[0].Commit.Rollup = &shownRollup{status.Checks}
	}
	if !status.Ready.IsZero() {
		shown.TimelineItems.Nodes = []shownReady{{status.Ready}}
	}
	return shown
}
