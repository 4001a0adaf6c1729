package display

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// hints has the words by which the library's messages point to a way out, and the command's for them.
var hints = map[string]string{
	"ConsolidatedIgnore":                   "--consolidated ignore",
	"Group.Consolidate":                    "gozarr consolidate",
	"AppendOptions.Replace":                "--replace",
	"AppendOptions.Dimension":              "--axis",
	"Options.Select":                       "-s",
	"Options.NoChecksum":                   "--no-checksum",
	"Options.Concat":                       "--concat",
	"Options.KeepBits":                     "--keepbits",
	"Options.Raw":                          "--raw",
	"Options.Variables":                    "--vars",
	"Options.Where":                        "--where",
	"Options.Chunks":                       "--chunks",
	"Options.Codecs":                       "--codecs",
	"Options.Compressors":                  "--compressor",
	"Options.Format =":                     "--zarr-format",
	"Options.Levels":                       "--levels",
	"Options.Memory":                       "--memory",
	"Options.Overwrite":                    "--overwrite",
	"Options.Resume":                       "--resume",
	"Options.Shards":                       "--shards",
	"Options.Shards.None":                  "--shards none",
	"Options.TempDir or TempStore":         "--temp",
	"an Options.Memory of":                 "--memory",
	"location.Allow":                       "--allow",
	"location.Root":                        "--root",
	"the option Anonymous":                 "--anonymous",
	"the option MissingStatus for":         "--missing-status",
	"the option RequesterPays":             "--requester-pays",
	"the option RequesterPays for PROJECT": "--requester-pays=PROJECT",
	"the option WithUnsafeWrites":          "--unsafe-writes",
	"transfer.Copy":                        "gozarr copy",
	"transfer.Pyramid with":                "gozarr pyramid",
	"transfer.Copy with":                   "gozarr copy",
}

// hint matches whole words only, since a message also holds the user's names.
var hint = sync.OnceValue(func() *regexp.Regexp {
	var names []string
	for name := range hints {
		names = append(names, regexp.QuoteMeta(name))
	}
	pattern := regexp.MustCompile(`[^ (]*(` + strings.Join(names, "|") + `)[^ ,;:)]*`)
	pattern.Longest()
	return pattern
})

// WithFlags returns a message of the library as a user of the command needs it.
func WithFlags(message string) string {
	return hint().ReplaceAllStringFunc(message, func(words string) string { return cmp.Or(hints[words], words) })
}
