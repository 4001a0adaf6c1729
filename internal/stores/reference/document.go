package reference

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/zarr/zarr/internal/base/fault"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/store"
)

// The limits on a document of references, unless the caller sets others.
const (
	MaxDocument  = 512 << 20
	MaxJSONDepth = 256
)

// Load reads a JSON object of at most maxBytes, nested at most maxDepth deep.
func Load(ctx context.Context, s store.Store, key string, maxBytes int64, maxDepth int) (jsondoc.Object, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{})
	if err != nil {
		return nil, err
	}
	defer obj.Body.Close()
	if obj.Length > maxBytes {
		return nil, fault.Limit("the size of "+key, maxBytes)
	}
	// The stated length may be false, so most of a large buffer waits for its bytes.
	data := bytes.NewBuffer(make([]byte, 0, min(obj.Length, 16<<20)+bytes.MinRead))
	if _, err := io.Copy(data, obj.Body); err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	doc, err := jsondoc.Parse(data.Bytes(), maxDepth)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if !doc.IsObject() {
		return nil, fmt.Errorf("%s is not a JSON object", key)
	}
	return doc.Object(), nil
}
