package interop

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/dtype"
	"github.com/zarr/zarr/internal/testkit/hookstore"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/store"
	"github.com/zarr/zarr/store/s3store"
)

// An appender is paused at each of its puts in turn, for longer than its lease. All its
// requests that are under way then go through after a rival has appended.
func TestAnAppenderPausedPastItsLeaseOverwritesNothingOnMinIO(t *testing.T) {
	server := testserver.S3(t)
	server.Setenv(t)
	ctx := t.Context()
	bucket, err := s3store.Open(ctx, server.Bucket)
	ok(t, err)
	theirs := slices.Repeat([]int32{2}, 300)
	clear(theirs[100:200]) // whole chunks of only the fill value

	for i, pauseAt := range []string{"get c/0", "put c/0", "put c/5", "put c/30", "put zarr.json"} {
		s := store.Sub(bucket, fmt.Sprint(i))
		rival, err := zarr.CreateArray(ctx, s, "", zarr.ArraySpec{Shape: []int64{3}, ChunkShape: []int64{10}, DataType: dtype.Int32})
		ok(t, err)
		ok(t, zarr.Write(ctx, rival, []int32{7, 8, 9}))

		var paused sync.RWMutex
		var once sync.Once
		var taken error
		hooked := hookstore.Wrap(s, func(request string, do func() error) error {
			if request == pauseAt {
				once.Do(func() {
					paused.Lock()
					defer paused.Unlock()
					ended := strings.NewReader("2001-01-01T00:00:00Z paused")
					taken = s.Put(ctx, ".gozarr-append", ended, store.Condition{})
					if taken == nil {
						_, taken = zarr.Append(ctx, rival, 0, theirs)
					}
				})
			}
			paused.RLock()
			defer paused.RUnlock()
			return do()
		})
		a, err := zarr.OpenArray(ctx, hooked, "")
		ok(t, err)
		if _, err := zarr.Append(ctx, a, 0, slices.Repeat([]int32{1}, 300)); !errors.Is(err, zarr.ErrClash) {
			t.Errorf("paused at %s: got %v, want ErrClash", pauseAt, err)
		}
		ok(t, errors.Join(taken, rival.Refresh(ctx)))
		if got, err := zarr.Read[int32](ctx, rival); !slices.Equal(got, append([]int32{7, 8, 9}, theirs...)) {
			t.Errorf("paused at %s: got %v, %v", pauseAt, got, err)
		}
	}
}
