package azurestore

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

// idLength is that of the SDK's own block IDs. All of one blob's must be equally long.
const idLength = 64

type upload struct {
	blob *blockblob.Client
	tag  string
	ids  []string
}

func (d driver) Begin(_ context.Context, key string, parts int, tag string) (remote.Upload, error) {
	u := &upload{blob: d.container.NewBlockBlobClient(key), tag: tag, ids: make([]string, parts)}
	// Rival uploads stage their blocks in the same place; the tag keeps them apart.
	for i := range u.ids {
		u.ids[i] = base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s%0*d", tag, idLength-len(tag), i))
	}
	return u, nil
}

func (u *upload) Part(ctx context.Context, i int, part *io.SectionReader) error {
	_, err := u.blob.StageBlock(once(ctx), u.ids[i], streaming.NopCloser(part), nil)
	return translate(err)
}

func (u *upload) Commit(ctx context.Context, cond store.Condition) error {
	_, err := u.blob.CommitBlockList(once(ctx), u.ids, &blockblob.CommitBlockListOptions{
		Metadata:         metadata(u.tag),
		AccessConditions: conditions(cond),
	})
	return translate(err)
}

// Abort has no request to make: the service drops blocks that are not committed.
func (u *upload) Abort(context.Context) {}
