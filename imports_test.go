package zarr_test

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestImports(t *testing.T) {
	for pkg, forbidden := range map[string]string{
		".":                      `^net/http$|aws|Azure|google|zarr/store/.*|zarr/location$`,
		"./transfer":             `^net/http$|aws|Azure|google|zarr/location$`,
		"./internal/engine":      `zarr/internal/(codecs|stores/transformers|format/layout|format/meta)|zarr/store/.*`,
		"./internal/format/meta": `zarr/internal/(codecs|format/chain|engine)|zarr/codec$`,
	} {
		deps := ok(exec.Command("go", "list", "-deps", pkg).Output())(t)
		if found := regexp.MustCompile("(?m)" + forbidden).Find(deps); found != nil {
			t.Errorf("%s imports %s", pkg, found)
		}
	}
}
