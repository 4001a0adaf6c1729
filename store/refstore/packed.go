package refstore

import (
	"cmp"
	"context"
	"encoding/binary"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/stores/reference"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// A packedIndex is a [reference.Index] in which a reference takes little more than its key.
// Its records lie end to end in a few large strings, which the collector need not scan.
//
// A record is a key after its length, and a kind. Then comes inline data after its length, or
// the number of a URL, or that with an offset and a length. All numbers are varints.
type packedIndex struct {
	blocks []string
	urls   []string
	order  []place // one for each key, sorted
}

// A place is where a record starts. A later record has a later place.
type place struct{ block, offset uint32 }

// The kinds of record.
const (
	inlineRecord = iota
	wholeRecord
	spanRecord
)

type record struct {
	key, data           string
	kind                byte
	url, offset, length int64
}

// cutNumber is [binary.Uvarint] for a string that is known to start with one.
func cutNumber(s string) (n int64, rest string) {
	for i := 0; ; i++ {
		n |= int64(s[i]&0x7f) << (7 * i)
		if s[i] < 0x80 {
			return n, s[i+1:]
		}
	}
}

func cutText(s string) (text, rest string) {
	n, s := cutNumber(s)
	return s[:n], s[n:]
}

func cutRecord(s string) (r record, rest string) {
	r.key, s = cutText(s)
	r.kind, s = s[0], s[1:]
	if r.kind == inlineRecord {
		r.data, s = cutText(s)
		return r, s
	}
	r.url, s = cutNumber(s)
	if r.kind == spanRecord {
		r.offset, s = cutNumber(s)
		r.length, s = cutNumber(s)
	}
	return r, s
}

// records yields all records in the order in which they were added.
func (x *packedIndex) records(yield func(place, record) bool) {
	for i, block := range x.blocks {
		for rest := block; rest != ""; {
			p := place{uint32(i), uint32(len(block) - len(rest))}
			var r record
			if r, rest = cutRecord(rest); !yield(p, r) {
				return
			}
		}
	}
}

func (x *packedIndex) key(p place) string {
	key, _ := cutText(x.blocks[p.block][p.offset:])
	return key
}

func (x *packedIndex) target(p place) (reference.Target, error) {
	switch r, _ := cutRecord(x.blocks[p.block][p.offset:]); r.kind {
	case inlineRecord:
		return reference.Inline(r.data), nil
	case wholeRecord:
		return reference.Whole(x.urls[r.url]), nil
	default:
		return reference.Span(x.urls[r.url], r.offset, r.length)
	}
}

// search returns the position in order of key, or of the first key after it.
func (x *packedIndex) search(key string) (int, bool) {
	return slices.BinarySearchFunc(x.order, key, func(p place, key string) int { return strings.Compare(x.key(p), key) })
}

func (x *packedIndex) Find(_ context.Context, key string) (reference.Target, error) {
	i, found := x.search(key)
	if !found {
		return reference.Target{}, fs.ErrNotExist
	}
	return x.target(x.order[i])
}

func (x *packedIndex) Below(_ context.Context, folder string, opts store.ListOptions) iter.Seq2[reference.Item, error] {
	return func(yield func(reference.Item, error) bool) {
		prefix := storekit.Prefix(folder)
		for i, _ := x.search(prefix); i < len(x.order); {
			key := x.key(x.order[i])
			rest, inside := strings.CutPrefix(key, prefix)
			if !inside {
				return
			}
			target, err := x.target(x.order[i])
			if !yield(reference.Item{Key: key, Target: target}, err) {
				return
			}
			i++
			if name, _, deeper := strings.Cut(rest, "/"); deeper && !opts.Recursive {
				i, _ = x.search(prefix + name + "0") // past the subfolder, since "0" follows "/"
			}
		}
	}
}

func (x *packedIndex) Remote() bool { return slices.ContainsFunc(x.urls, reference.IsRemote) }

// maxBlock is about the most that a block holds, unless that is one record.
const maxBlock = 1 << 20

// A packer builds a packedIndex. The zero value is ready.
type packer struct {
	index   packedIndex
	block   []byte // the one that is being filled
	numbers map[string]int64
	count   int
}

func (p *packer) addInline(key []byte, data string) {
	p.start(key, inlineRecord, len(data))
	p.number(int64(len(data)))
	p.block = append(p.block, data...)
}

func (p *packer) addWhole(key, url []byte) {
	p.start(key, wholeRecord, 0)
	p.number(p.urlNumber(url))
}

func (p *packer) addSpan(key, url []byte, offset, length int64) error {
	if _, err := reference.Span("", offset, length); err != nil {
		return err
	}
	p.start(key, spanRecord, 0)
	p.number(p.urlNumber(url))
	p.number(offset)
	p.number(length)
	return nil
}

// start begins a record that has the given length of inline data.
func (p *packer) start(key []byte, kind byte, data int) {
	if len(p.block)+len(key)+data > maxBlock {
		p.endBlock()
	}
	p.count++
	p.number(int64(len(key)))
	p.block = append(append(p.block, key...), kind)
}

func (p *packer) number(n int64) { p.block = binary.AppendUvarint(p.block, uint64(n)) }

func (p *packer) endBlock() {
	if len(p.block) > 0 {
		p.index.blocks = append(p.index.blocks, string(p.block))
		p.block = p.block[:0]
	}
}

func (p *packer) urlNumber(url []byte) int64 {
	n, known := p.numbers[string(url)]
	if !known {
		if p.numbers == nil {
			p.numbers = map[string]int64{}
		}
		text := string(url)
		n = int64(len(p.index.urls))
		p.index.urls = append(p.index.urls, text)
		p.numbers[text] = n
	}
	return n
}

// rewriteURLs replaces each URL so far, once however many share it. On failure it names the first key that has it.
func (p *packer) rewriteURLs(rewrite func(string) (string, error)) (key string, err error) {
	p.endBlock()
	p.numbers = nil // the same text may mean something else from now on
	done := make([]bool, len(p.index.urls))
	for _, r := range p.index.records {
		if r.kind == inlineRecord || done[r.url] {
			continue
		}
		done[r.url] = true
		if p.index.urls[r.url], err = rewrite(p.index.urls[r.url]); err != nil {
			return r.key, err
		}
	}
	return "", nil
}

// finish returns the index. Of two records with one key the last counts.
func (p *packer) finish() *packedIndex {
	p.endBlock()
	p.numbers = nil
	x := &packedIndex{blocks: p.index.blocks, urls: p.index.urls, order: make([]place, 0, p.count)}
	for at := range x.records {
		x.order = append(x.order, at)
	}
	slices.SortFunc(x.order, func(a, b place) int {
		if c := strings.Compare(x.key(a), x.key(b)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(b.block, a.block), cmp.Compare(b.offset, a.offset))
	})
	x.order = slices.CompactFunc(x.order, func(a, b place) bool { return x.key(a) == x.key(b) })
	return x
}
