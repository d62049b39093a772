package ghsource_test

import (
	"net/http"
	"testing"
)

func TestMain(m *testing.M) {
	// The fake speaks HTTP/1.1, where each parallel request needs a connection.
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 16
	m.Run()
}
