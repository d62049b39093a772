package ghapi

import (
	"net/http"
	"net/url"
	"path"
	"strconv"
	"sync"
)

// smallerSizes each divide the one before, so that no item is lost or repeated.
var smallerSizes = []int{25, 5}

// smallerPage returns the address of a smaller page that starts where u's does,
// if err says that GitHub ran out of time building it. Otherwise it returns nil.
func smallerPage(u *url.URL, err error) *url.URL {
	if Status(err) != http.StatusBadGateway && Status(err) != http.StatusGatewayTimeout {
		return nil
	}
	query := u.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	for _, smaller := range smallerSizes {
		if smaller >= size || size%smaller != 0 {
			continue
		}
		if page, _ := strconv.Atoi(query.Get("page")); page > 1 {
			query.Set("page", strconv.Itoa((page-1)*size/smaller+1))
		}
		return withSize(u, query, strconv.Itoa(smaller))
	}
	return nil
}

func withSize(u *url.URL, query url.Values, size string) *url.URL {
	query.Set("per_page", size)
	resized := *u
	resized.RawQuery = query.Encode()
	return &resized
}

// pageSizes remembers the size that worked for each kind of list, such as "jobs",
// so that the next list of that kind need not fail first.
type pageSizes struct {
	mu     sync.Mutex
	byKind map[string]string
}

func (p *pageSizes) remember(u *url.URL) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.byKind == nil {
		p.byKind = map[string]string{}
	}
	p.byKind[path.Base(u.Path)] = u.Query().Get("per_page")
}

func (p *pageSizes) known(first *url.URL) *url.URL {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size := p.byKind[path.Base(first.Path)]; size != "" {
		return withSize(first, first.Query(), size)
	}
	return first
}
