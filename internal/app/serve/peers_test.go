package serve

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zarr/zarr/internal/testkit/peers"
	"github.com/zarr/zarr/internal/testkit/testserver"
	"github.com/zarr/zarr/location"
)

func TestPythonReadsWhatIsServed(t *testing.T) {
	python, dir := peers.Zarr(t), t.TempDir()
	peers.Run(t, python, "testdata/peers.py", "write", dir)

	read := func(t *testing.T, roots ...string) {
		args := []string{"read"}
		for _, root := range roots {
			for _, layout := range []string{"v2", "v3", "sharded"} {
				l, err := location.Open(t.Context(), root+"/"+layout, location.Confined())
				check(t, err)
				t.Cleanup(func() { l.Close() })
				args = append(args, start(t, l.Store, Config{Warn: func(err error) { t.Error(err) }}).url+"/data")
			}
		}
		if out := string(peers.Run(t, python, "testdata/peers.py", args...)); strings.Count(out, "ok ") != len(args)-1 {
			t.Errorf("not every store was read:\n%s", out)
		}
	}
	t.Run("directory and zip", func(t *testing.T) {
		file, err := os.Create(filepath.Join(t.TempDir(), "all.zip"))
		check(t, err)
		z := zip.NewWriter(file)
		check(t, z.AddFS(os.DirFS(dir)))
		check(t, z.Close())
		check(t, file.Close())
		read(t, dir, file.Name())
	})
	t.Run("S3", func(t *testing.T) {
		minio := testserver.S3(t)
		minio.Setenv(t)
		bucket, err := location.Open(t.Context(), minio.URL)
		check(t, err)
		defer bucket.Close()
		check(t, fs.WalkDir(os.DirFS(dir), ".", func(key string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return err
			}
			content, err := os.ReadFile(filepath.Join(dir, key))
			put(t, bucket.Store, key, string(content))
			return err
		}))
		read(t, minio.URL)
	})
}
