package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Secrets passes over a text with no hint, so a rule with none would never run.
func TestEverySecretRuleHasAHint(t *testing.T) {
	for _, rule := range secretRules {
		assert.NotEmpty(t, rule.hints, rule.pattern().String())
	}
}

func BenchmarkSecretsInPlainText(b *testing.B) {
	for b.Loop() {
		Secrets("example.com/shop/cart TestTotalIsRounded/in_cents")
	}
}
