package transformers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/codecs/settings"
	"github.com/zarr/zarr/internal/stores/storekit"
	"github.com/zarr/zarr/store"
)

// ConcatParts is the store.Transformer called "concat-parts". A value is the
// objects at its key plus each suffix, joined in order.
//
// One part is the anchor: the one without a size, or else the largest. It gives
// the value its size and version, so every read asks for at least a byte of it.
// A write removes the anchor first and stores it last. A reader that finds the
// same anchor before and after the other parts therefore has one value, and a
// write that stops halfway leaves an error to read, never a mixture.
func ConcatParts(config []byte, next store.Store, array store.Array) (store.Store, error) {
	r := settings.Read(config)
	items := r.Raw("parts").List()
	if len(items) == 0 {
		r.Fail("parts", "a list of one part or more")
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	if len(items) > maxParts {
		return nil, fault.FixedLimit("the number of parts", maxParts)
	}
	c := &concat{next: next, coords: array.Coords}
	for i, item := range items {
		p, err := parsePart(item)
		switch {
		case err != nil:
		case slices.ContainsFunc(c.parts, p.clashes):
			err = fmt.Errorf("the key_suffix %q would name the same objects as that of another part", p.suffix)
		case p.size == unsized && i > 0 && c.parts[c.anchor].size == unsized:
			err = errors.New("at most one part may have no size")
		case p.size > math.MaxInt64/2-c.fixed:
			err = errors.New("the sizes add up to more than an object can hold")
		}
		if err != nil {
			return nil, fmt.Errorf("parts[%d]: %w", i, err)
		}
		c.parts = append(c.parts, p)
		c.fixed += max(p.size, 0)
		if anchor := c.parts[c.anchor]; anchor.size != unsized && (p.size == unsized || p.size > anchor.size) {
			c.anchor = i
		}
	}
	return c, nil
}

type concat struct {
	next   store.Store
	coords func(key string) ([]int64, bool)
	parts  []part
	anchor int
	fixed  int64 // the sum of the sizes that are given
}

type part struct {
	suffix string
	size   int64
}

const unsized = -1

// maxParts bounds the requests, and the bodies that are open, for one read.
const maxParts = 1024

// clashes reports whether two parts can have one key, as "c/1" + "0" and "c/10" + "" do.
func (p part) clashes(q part) bool {
	if len(p.suffix) < len(q.suffix) {
		p, q = q, p
	}
	extra, ok := strings.CutSuffix(p.suffix, q.suffix)
	return ok && strings.Trim(extra, "0123456789") == ""
}

func parsePart(item jsondoc.Value) (part, error) {
	if !item.IsObject() {
		return part{}, errors.New("not an object")
	}
	r := settings.Read(item)
	r.Require("key_suffix")
	p := part{r.Text("key_suffix", ""), r.Int("size", unsized, 0, math.MaxInt64)}
	if !store.ValidKey("0" + p.suffix) {
		r.Fail("key_suffix", "an ending that leaves a valid key")
	}
	return p, r.Err()
}

// spans returns where each part lies in a value of the given size.
func (c *concat) spans(size int64) []span {
	spans := make([]span, len(c.parts))
	start := int64(0)
	for i, p := range c.parts {
		if p.size == unsized {
			p.size = size - c.fixed
		}
		spans[i] = span{start, p.size}
		start += p.size
	}
	return spans
}

type span struct{ start, size int64 }

func (c *concat) Capabilities() store.Capabilities {
	n := c.next.Capabilities()
	return store.Capabilities{Write: n.Write, List: n.List, Local: n.Local, Address: n.Address, Concurrency: n.Concurrency, JoinGap: n.JoinGap}
}

func (c *concat) Put(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := c.checkPut(ctx, key, value, cond); err != nil {
		return storekit.Error("put", key, err)
	}
	spans := c.spans(value.Size())
	put := func(i int) error {
		return c.next.Put(ctx, key+c.parts[i].suffix, io.NewSectionReader(value, spans[i].start, spans[i].size), cond)
	}
	if len(c.parts) > 1 {
		if err := c.next.Delete(ctx, key+c.parts[c.anchor].suffix, cond); err != nil {
			return err
		}
	}
	for i := range c.parts {
		if i == c.anchor {
			continue
		}
		if err := put(i); err != nil {
			return err
		}
	}
	return put(c.anchor)
}

// checkPut finds what would stop a write, while the old value is still whole.
func (c *concat) checkPut(ctx context.Context, key string, value store.Value, cond store.Condition) error {
	if err := checkChange(ctx, key, cond); err != nil {
		return err
	}
	if size := value.Size(); size < c.fixed || size > c.fixed && c.parts[c.anchor].size != unsized {
		return fmt.Errorf("the value has %d bytes, but the sizes of its parts add up to %d", size, c.fixed)
	}
	_, err := io.Copy(io.Discard, storekit.Content(value))
	return err
}

func (c *concat) Delete(ctx context.Context, key string, cond store.Condition) error {
	if err := checkChange(ctx, key, cond); err != nil {
		return storekit.Error("delete", key, err)
	}
	for i := range c.parts {
		p := c.parts[(c.anchor+i)%len(c.parts)]
		if err := c.next.Delete(ctx, key+p.suffix, cond); err != nil {
			return err
		}
	}
	return nil
}

func checkChange(ctx context.Context, key string, cond store.Condition) error {
	if cond != (store.Condition{}) {
		return fmt.Errorf("%w: a value in several parts cannot change conditionally", errors.ErrUnsupported)
	}
	return storekit.Check(ctx, key)
}
