package exactjson_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/whackamole/whackamole/internal/exactjson"
)

func FuzzEveryByteSurvives(f *testing.F) {
	f.Add("a/b.go\xff \"é\" <b>\x00")
	f.Fuzz(func(t *testing.T, s string) {
		var again exactjson.String
		require.NoError(t, json.Unmarshal([]byte(exactjson.Quote(s)), &again))
		require.Equal(t, s, string(again))
	})
}
