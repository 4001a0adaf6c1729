package interop

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/store/httpstore"
)

const victim = "a/c/1/0"

// shardedFiles returns an array of two shards. It has no checksums on its cells, so
// that nothing but the reader's care stands between a fault and a wrong value.
func shardedFiles(t *testing.T, values []int16) files {
	s := files{}.store(t)
	create(t, s, "a", zarr.ArraySpec{
		Shape: []int64{4, 8}, ShardShape: []int64{2, 8}, ChunkShape: []int64{1, 4}, DataType: dtype.Int16, Compressors: []codec.Config{},
	}, values)
	return filesOf(t, s)
}

// answer does what a good server does, with a tag of the given prefix.
func (f files) answer(w http.ResponseWriter, r *http.Request, tag string) {
	content, found := f[r.URL.Path[1:]]
	if !found {
		http.NotFound(w, r)
		return
	}
	if tag != "none" {
		w.Header().Set("ETag", fmt.Sprintf(`%s"%x"`, tag, crc32.ChecksumIEEE([]byte(content))))
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// A mishap spoils the answer that a good server would give.
type mishap func(w http.ResponseWriter, good *httptest.ResponseRecorder)

func status(code int) mishap {
	return func(w http.ResponseWriter, _ *httptest.ResponseRecorder) {
		w.Header().Set("Retry-After", "0")
		http.Error(w, "sorry", code)
	}
}

func reset(w http.ResponseWriter, _ *httptest.ResponseRecorder) {
	if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		conn.Close()
	}
}

// short sends part of the body, under the true length or under its own.
func short(admitted bool) mishap {
	return func(w http.ResponseWriter, good *httptest.ResponseRecorder) {
		maps.Copy(w.Header(), good.Header())
		if admitted {
			w.Header().Del("Content-Length")
		}
		w.WriteHeader(good.Code)
		_, _ = w.Write(good.Body.Bytes()[:good.Body.Len()/2])
	}
}

func TestAFaultyServerGivesTheRightValuesOrAnErrorWithTheKey(t *testing.T) {
	t.Parallel()
	values := ramp[int16](1, 32)
	dataset := shardedFiles(t, values)
	var wg sync.WaitGroup // the cases mostly wait, so they all run at once
	for name, spoil := range map[string]mishap{
		"403": status(403), "429": status(429), "500": status(500), "503": status(503),
		"reset": reset, "short body": short(false), "short body that admits it": short(true),
	} {
		for when, c := range map[string]struct {
			from, to int // the requests for the shard that go wrong
			row      bool
		}{
			"once on the shard":   {1, 1, false},
			"once on the index":   {1, 1, true},
			"once on the cells":   {2, 2, true},
			"always on the shard": {1, 1000, false},
			"always on the cells": {2, 1000, true},
		} {
			wg.Go(func() {
				t.Run(name+" "+when, func(t *testing.T) {
					web := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
						if r.URL.Path[1:] != victim || n < c.from || n > c.to {
							dataset.answer(w, r, "")
							return
						}
						good := httptest.NewRecorder()
						dataset.answer(good, r, "")
						spoil(w, good)
					})
					where, want := zarr.All(), values
					if c.row {
						where, want = zarr.At(3), values[24:]
					}
					got, err := zarr.Read[int16](t.Context(), need(zarr.OpenArray(t.Context(), web.store(t), "a")).in(t), where)
					switch {
					case name == "403":
						mentions(t, err, victim, "the option MissingStatus")
					case c.from == c.to && name != "short body that admits it":
						ok(t, err)
					case err != nil:
						mentions(t, err, victim)
					}
					if err == nil {
						equal(t, "the values", got, want)
					} else if errors.Is(err, fs.ErrNotExist) {
						t.Errorf("%v passes for an absent object", err)
					}
					if n := web.take()["/"+victim]; n > 40 {
						t.Errorf("%d requests for one shard", n)
					}
				})
			})
		}
	}
	wg.Wait()
}

func TestAShardThatChangesBetweenItsIndexAndItsCells(t *testing.T) {
	t.Parallel()
	// Each version lacks another cell, so they have one size, and an old index finds wrong values.
	before, after := ramp[int16](1, 32), ramp[int16](101, 32)
	clear(before[16:20])
	clear(after[28:32])
	old, replaced, shorter, deleted := shardedFiles(t, before), shardedFiles(t, after), shardedFiles(t, slices.Concat(after[:24], make([]int16, 8))), files{}
	for name, c := range map[string]struct {
		tag   string
		later files
		want  []int16
	}{
		"replaced":                   {"", replaced, after[24:]},
		"replaced, with weak tags":   {"W/", replaced, after[24:]},
		"cut short":                  {"", shorter, make([]int16, 8)},
		"cut short, without any tag": {"none", shorter, make([]int16, 8)},
		"deleted":                    {"", deleted, make([]int16, 8)},
	} {
		web := serve(t, func(w http.ResponseWriter, r *http.Request, n int) {
			if n == 1 || r.URL.Path == "/a/zarr.json" {
				old.answer(w, r, c.tag)
			} else {
				c.later.answer(w, r, c.tag)
			}
		})
		a := need(zarr.OpenArray(t.Context(), web.store(t), "a")).in(t)
		equal(t, name, need(zarr.Read[int16](t.Context(), a, zarr.At(3))).in(t), c.want)
	}
}

func TestABucketThatAnswers403ForWhatIsAbsent(t *testing.T) {
	t.Parallel()
	dataset := files{"a/.zarray": v2("", 0, `"shape":[2],"chunks":[1],"fill_value":9`).document, "a/0": "\x01\x00"}
	web := serve(t, func(w http.ResponseWriter, r *http.Request, _ int) {
		if content, found := dataset[r.URL.Path[1:]]; found {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	})
	a := need(zarr.OpenArray(t.Context(), web.store(t), "a")).in(t)
	equal(t, "a stored chunk", need(zarr.Read[int16](t.Context(), a, zarr.At(0))).in(t), []int16{1})
	_, err := zarr.Read[int16](t.Context(), a)
	mentions(t, err, "a/1", "the option MissingStatus")

	a = need(zarr.OpenArray(t.Context(), web.store(t, httpstore.MissingStatus(403)), "a")).in(t)
	equal(t, "all of it", need(zarr.Read[int16](t.Context(), a)).in(t), []int16{1, 9})
}
