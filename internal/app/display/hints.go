package display

import "strings"

// hints has the names by which the library's messages point to a way out, and the command's
// words for them. Of two that start alike, the longer comes first.
var hints = strings.NewReplacer(
	"Group.Consolidate", "gozarr consolidate",
	"ConsolidatedIgnore", "--consolidated ignore",
	"the option WithUnsafeWrites", "--unsafe-writes",
	"the option Anonymous", "--anonymous",
	"the option MissingStatus", "--missing-status",
	"location.Allow", "--allow",
	"location.Root", "--root",
	"transfer.Copy with", "gozarr copy",
	"transfer.Copy", "gozarr copy",
	"Options.Chunks", "--chunks",
	"Options.Shards", "--shards",
	"Options.Codecs", "--codecs",
	"Options.Format", "--zarr-format",
	"Options.Memory", "--memory",
	"Options.Resume", "--resume",
	"Options.Overwrite", "--overwrite",
	"Options.TempDir or TempStore", "--temp",
)

// WithFlags returns a message of the library as a user of the command needs it.
func WithFlags(message string) string { return hints.Replace(message) }
