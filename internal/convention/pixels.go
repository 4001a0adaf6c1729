package convention

import (
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/base/jsondoc"
	"github.com/zarr/zarr/internal/convention/cf"
)

// MarkMissingPixels returns the attributes of a v3 array in an image by which a value means "missing".
// Unlike [MarkFillMissing] it holds for zero too, and in a copy to v2.
func MarkMissingPixels(t dtype.Type, mark dtype.Values) jsondoc.Object { return cf.Missing(t, mark) }
