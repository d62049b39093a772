package rubric_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/whackamole/whackamole/rubric"
)

func ExampleReview() {
	const plan = `
**Causal chain:** The click is lost because Pay.tsx:48 binds its handler after hydration.
**Proposed fix:** Give the page more time.
**Confidence:** 3/5
**Current main status:** Still fails, checked 2026-09-20.
**Dedup check:** No open tickets.`

	// In place of a model: try rubric.CommandJudge("claude -p").
	judge := rubric.PromptJudge(func(context.Context, string) (string, error) {
		return `{"verdict": "reject", "findings": [
			{"rule": "B2", "quote": "Give the page more time.", "reason": "nothing shows that it is rightly slow."}]}`, nil
	})
	opts := &rubric.Options{Judge: judge, Now: time.Date(2026, 9, 21, 0, 0, 0, 0, time.UTC)}
	result, err := rubric.Review(context.Background(), rubric.Plan{Text: plan}, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Comment(rubric.Enforce))
	// Output:
	// VERDICT: reject — B2, B6
	// - B6: "3/5" — the plan states confidence 3/5 and has no observability to reach 5/5.
	// - B2: "Give the page more time." — the judge: nothing shows that it is rightly slow.
	//
	// <!-- flaky-critic: verdict=reject mode=enforce disposition=substantive-reject statement-missing=B6 substantive=B2 -->
}
