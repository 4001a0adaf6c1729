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

// Open asks for all of a file of at most limit bytes.
func Open(ctx context.Context, s store.Store, key string, limit int64) (*store.Object, error) {
	obj, err := s.Get(ctx, key, store.GetOptions{})
	if err == nil && obj.Length > limit {
		obj.Body.Close()
		return nil, fault.Limit("the size of "+key, limit)
	}
	return obj, err
}

// ReadRest returns what is left of the body of the object at key. Its error never matches fs.ErrNotExist.
func ReadRest(key string, obj *store.Object) ([]byte, error) {
	// The stated length may be false, so most of a large buffer waits for its bytes.
	data := bytes.NewBuffer(make([]byte, 0, min(obj.Length, 16<<20)+bytes.MinRead))
	if _, err := io.Copy(data, obj.Body); err != nil {
		return nil, fmt.Errorf("%s: %w", key, Required(err))
	}
	return data.Bytes(), nil
}

// Read returns all of a file of at most limit bytes, and its version.
func Read(ctx context.Context, s store.Store, key string, limit int64) ([]byte, store.Version, error) {
	obj, err := Open(ctx, s, key, limit)
	if err != nil {
		return nil, "", err
	}
	defer obj.Body.Close()
	data, err := ReadRest(key, obj)
	return data, obj.Version, err
}

// Load reads a JSON object of at most maxBytes, nested at most maxDepth deep.
func Load(ctx context.Context, s store.Store, key string, maxBytes int64, maxDepth int) (jsondoc.Object, error) {
	data, _, err := Read(ctx, s, key, maxBytes)
	if err != nil {
		return nil, err
	}
	doc, err := jsondoc.Parse(data, maxDepth)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	if !doc.IsObject() {
		return nil, fmt.Errorf("%s is not a JSON object", key)
	}
	return doc.Object(), nil
}
