package s3store

import (
	"context"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/zarr/zarr/internal/stores/remote"
	"github.com/zarr/zarr/store"
)

type upload struct {
	d        *driver
	key, id  *string
	checksum types.ChecksumAlgorithm
	parts    []types.CompletedPart
}

func (d *driver) Begin(ctx context.Context, key string, parts int, tag string) (remote.Upload, error) {
	u := &upload{d: d, key: &key, parts: make([]types.CompletedPart, parts)}
	// The SDK adds a checksum to each part unless told not to, and the upload has to expect it.
	if d.checksums.send == aws.RequestChecksumCalculationWhenSupported {
		u.checksum = types.ChecksumAlgorithmCrc32
	}
	out, err := send(ctx, d, d.client.CreateMultipartUpload, &s3.CreateMultipartUploadInput{
		Bucket: d.bucket, Key: u.key, Metadata: remote.Metadata(tag), ChecksumAlgorithm: u.checksum,
	})
	if err != nil {
		return nil, err
	}
	u.id = out.UploadId
	return u, nil
}

func (u *upload) Part(ctx context.Context, i int, part *io.SectionReader) error {
	number := new(int32(i + 1))
	out, err := send(ctx, u.d, u.d.client.UploadPart, &s3.UploadPartInput{
		Bucket: u.d.bucket, Key: u.key, UploadId: u.id, PartNumber: number,
		Body: part, ContentLength: new(part.Size()), ChecksumAlgorithm: u.checksum,
	})
	if err != nil {
		return err
	}
	u.parts[i] = types.CompletedPart{PartNumber: number, ETag: out.ETag, ChecksumCRC32: out.ChecksumCRC32}
	return nil
}

func (u *upload) Commit(ctx context.Context, cond store.Condition) error {
	if err := u.d.precheck(ctx, *u.key, cond); err != nil {
		return err
	}
	in := &s3.CompleteMultipartUploadInput{
		Bucket: u.d.bucket, Key: u.key, UploadId: u.id,
		MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
	}
	in.IfMatch, in.IfNoneMatch = conditions(cond)
	_, err := send(ctx, u.d, u.d.client.CompleteMultipartUpload, in)
	return err
}

// Abort reports nothing, since the failure that led to it is the one to tell.
func (u *upload) Abort(ctx context.Context) {
	_, _ = send(ctx, u.d, u.d.client.AbortMultipartUpload, &s3.AbortMultipartUploadInput{Bucket: u.d.bucket, Key: u.key, UploadId: u.id})
}
