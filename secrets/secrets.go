// Package secrets removes passwords, tokens and keys from output.
//
// The module's reports do so themselves, in every form. This is for what a
// program prints besides, such as an error or a field of a result.
package secrets

import (
	"github.com/whackamole/whackamole/internal/escape"
	"github.com/whackamole/whackamole/internal/redact"
)

// Redact returns text with REDACTED in place of each secret. It knows one by its
// issuer's prefix or by its place: in a URL or a header, or as the value of a
// name such as "password". Call it before you escape or shorten the text.
func Redact(text string) string { return redact.Secrets(text) }

// RedactJSON is [Redact] for each string of a JSON document, which stays valid.
func RedactJSON(document []byte) []byte { return escape.JSON(document) }
