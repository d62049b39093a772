package gate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/whackamole/whackamole/rubric"
	"github.com/whackamole/whackamole/rubric/gate"
)

func Example() {
	dir, err := os.MkdirTemp("", "tickets")
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("testdata/queue"))
	}
	if err != nil {
		log.Fatal(err)
	}

	tracker, err := gate.Folder(dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	// Saved replies stand in for a model: try rubric.CommandJudge("claude -p").
	judge := func(ctx context.Context, q rubric.Question) (rubric.Answer, error) {
		return rubric.PromptJudge(func(context.Context, string) (string, error) {
			reply, err := os.ReadFile("testdata/replies/" + q.Plan.ID + ".txt")
			return string(reply), err
		})(ctx, q)
	}
	digest, err := gate.Run(context.Background(), tracker, &gate.Options{
		Review: &rubric.Options{Judge: judge, Now: time.Date(2026, 7, 20, 0, 0, 0, 0, time.UTC)},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, review := range digest.Reviewed {
		fmt.Println(review.ID, review.Result.Verdict)
	}
	fmt.Println("released:", digest.Released)

	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
	// Output:
	// SHOP-1 approve
	// SHOP-2 reject
	// released: [SHOP-1]
}
