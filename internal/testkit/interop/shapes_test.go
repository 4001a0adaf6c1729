package interop

import (
	"regexp"
	"strings"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/store/memstore"
	"github.com/zarr/zarr/transfer"
)

func TestABareNumberIsTheShapeOfOneAxis(t *testing.T) {
	bare := regexp.MustCompile(`(shape|chunks)": *\d`)
	for _, document := range []string{
		line2(`"shape":3,"chunks":4,"fill_value":7`),
		line3(`"shape":3,"chunk_grid":%s`, named("regular", `"chunk_shape":4`)),
		line3(`"shape":3,"codecs":[%s]`, strings.Replace(shard("2", "end", little, little), "[2]", "2", 1)),
	} {
		ctx := t.Context()
		a := need(zarr.OpenArray(ctx, array(document).store(t), "")).in(t)
		ok(t, zarr.Write(ctx, a, []int16{1, 2, 3}))

		copied := memstore.New()
		ok(t, transfer.Copy(ctx, &a.Node, copied, "", transfer.Options{}))
		created := need(zarr.CreateNode(ctx, memstore.New(), "", []byte(document))).in(t)
		for _, written := range [][]byte{created.Document(), need(zarr.OpenNode(ctx, copied, "")).in(t).Document()} {
			if bare.Match(written) {
				t.Errorf("a new document has a bare number: %s", written)
			}
		}

		need(zarr.Append(ctx, a, 0, []int16{4, 5})).in(t)
		ok(t, a.Resize(ctx, 6))
		equal(t, "the values", need(zarr.Read[int16](ctx, a)).in(t), []int16{1, 2, 3, 4, 5, 7})
	}
	_, err := array(line2(`"shape":[2,2],"chunks":2`)).contents(t)
	mentions(t, err, "chunks", "2 integers")
	_, err = array(line3(`"codecs":[%s,%s]`, named("transpose", `"order":0`), little)).contents(t)
	mentions(t, err, "order", "a list")
}
