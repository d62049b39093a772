package ghapi

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	// cacheFolder keeps trimming away from whatever else is in the caller's folder.
	cacheFolder   = "whackamole-http-1"
	maxEntryBytes = 128 << 20
)

// Recall returns what [Remember] stored under key for this host and token.
func Recall[T any](c *Client, key string) (value T, ok bool) {
	ok = json.Unmarshal(c.cache.load(key), &value) == nil
	return value, ok
}

// Remember stores, as JSON, an answer that can never change, such as a commit's
// files. The key should name the repository, and must change when T does.
func Remember[T any](c *Client, key string, value T) {
	if data, err := json.Marshal(value); err == nil {
		c.cache.store(key, data)
	}
}

// A cache keeps each entry in a file of its own, replaced whole, so processes
// can share it without a lock. A file's name is keyed with the token, so one
// token never finds another's entries. It is in gzip, whose checksum makes a
// damaged file a miss. A nil cache keeps nothing.
type cache struct {
	dir, secret string
	maxBytes    int64
	warn        func(string)

	mu         sync.Mutex
	compressor *gzip.Writer // kept, as it takes a megabyte to make
	room       int64        // bytes that may be written before the next trim
	broken     bool
}

func (c *cache) path(key string) string {
	mac := hmac.New(sha256.New, []byte(c.secret))
	mac.Write([]byte(key))
	return filepath.Join(c.dir, hex.EncodeToString(mac.Sum(nil)))
}

// load returns nil for a miss.
func (c *cache) load(key string) []byte {
	if c == nil {
		return nil
	}
	path := c.path(key)
	packed, _ := os.ReadFile(path) // no file has no gzip header either
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxEntryBytes))
	if err != nil || len(data) == maxEntryBytes {
		return nil
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is trimmed early
	return data
}

func (c *cache) store(key string, data []byte) {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.compressor == nil {
		c.compressor, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // only a bad level fails
	}
	var packed bytes.Buffer
	c.compressor.Reset(&packed)
	_, err := c.compressor.Write(data)
	if errors.Join(err, c.compressor.Close()) == nil && c.reserve(int64(packed.Len())) {
		// Losing a race for the file, with a trim or with a reader on Windows, costs one request.
		_ = replace(c.path(key), packed.Bytes())
	}
}

// replace is not atomicfile's, which waits for the disk: there are thousands of
// entries, and one that a crash has torn fails its checksum.
func replace(path string, data []byte) error {
	f, err := os.CreateTemp(filepath.Dir(path), "new-") // readable by its owner alone
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

// reserve makes room for a file, and reports whether the cache can be written.
func (c *cache) reserve(size int64) bool {
	if c.broken || size > c.maxBytes/2 {
		return false
	}
	if size > c.room {
		used, err := c.trim(c.maxBytes*3/4 - size)
		if err != nil {
			c.broken = true
			c.warn("going on without the cache: " + err.Error())
			return false
		}
		// Looking again soon also catches what other processes write.
		c.room = min(c.maxBytes-used, size+c.maxBytes/8)
	}
	c.room -= size
	return true
}

// trim removes the files used longest ago until at most keep bytes are left.
func (c *cache) trim(keep int64) (used int64, err error) {
	if err := cmp.Or(os.MkdirAll(c.dir, 0o700), os.Chmod(c.dir, 0o700)); err != nil {
		return 0, err
	}
	listed, err := os.ReadDir(c.dir)
	if err != nil {
		return 0, err
	}
	var files []fs.FileInfo
	for _, file := range listed {
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
			used += info.Size()
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, file := range files {
		if used <= keep {
			break
		}
		_ = os.Remove(filepath.Join(c.dir, file.Name())) // another process may have been first
		used -= file.Size()
	}
	return used, nil
}
