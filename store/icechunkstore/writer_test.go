package icechunkstore_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/zarr/zarr/internal/testkit"
)

// A step is one call of Icechunk's: its name and its arguments.
type step []any

func set(key string, data []byte) step { return step{"set", key, data} }
func remove(key string) step           { return step{"remove", key} }
func commit(message string) step       { return step{"commit", message} }
func tag(name string) step             { return step{"tag", name} }
func untag(name string) step           { return step{"untag", name} }

// branch makes one at the last commit, and goes on there.
func branch(name string) step { return step{"branch", name} }

// A virtual is a chunk in another file. Its date is in seconds.
type virtual struct {
	Index    []int  `json:"index"`
	Location string `json:"location"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	ETag     string `json:"etagChecksum,omitempty"`
	Date     int64  `json:"date,omitempty"`
}

func refer(array string, chunks ...virtual) step { return step{"refer", array, chunks} }

// A job is a repository for Icechunk to write.
type job struct {
	Version int
	// Split is the most chunks of a manifest on each axis.
	Split int
	// Container is a local folder from which Icechunk may read virtual chunks.
	Container string
	// Unread leaves out the views.
	Unread bool
	Steps  []step
}

// A view is a branch or a tag as Icechunk shows it. It lacks the objects that it could not read.
type view struct {
	Name     string
	Tag      bool
	Commits  []struct{ ID, ParentID, WrittenAt, Message string }
	Keys     []string
	Contents map[string][]byte
}

const writer = `
const [library, folder] = process.argv.slice(1)
const { Repository, Storage } = require(library)
const job = JSON.parse(require("fs").readFileSync(0, "utf8"))

async function main() {
  const containers = {}, access = {}
  if (job.Container) {
    const urlPrefix = "file://" + job.Container + "/"
    containers[urlPrefix] = { urlPrefix, store: { type: "LocalFileSystem", field0: job.Container } }
    access[urlPrefix] = null
  }
  const splitting = { split_sizes: [["any_array", [{ condition: "Any", num_chunks: job.Split || 2 ** 32 - 1 }]]] }
  const config = { inlineChunkThresholdBytes: 8, virtualChunkContainers: containers, manifest: { splitting } }
  const repo = await Repository.create(await Storage.newLocalFilesystem(folder), config, job.Version, access)
  let branch = "main", last, session = await repo.writableSession(branch)
  const reopen = async () => { session = await repo.writableSession(branch) }
  const calls = {
    set: (key, data) => session.store.set(key, Buffer.from(data, "base64")),
    remove: (key) => session.store.delete(key),
    commit: async (message) => { last = await session.commit(message); await reopen() },
    tag: (name) => repo.createTag(name, last),
    untag: (name) => repo.deleteTag(name),
    branch: async (name) => { await repo.createBranch(branch = name, last); await reopen() },
    refer: (array, chunks) => session.store.setVirtualRefs(array,
      chunks.map((c) => ({ ...c, lastModified: c.date ? new Date(1000 * c.date) : undefined })), false),
  }
  for (const [name, ...args] of job.Steps) await calls[name](...args)

  const views = []
  const refs = [...(await repo.listBranches()).map((branch) => ({ branch })), ...(await repo.listTags()).map((tag) => ({ tag }))]
  for (const ref of job.Unread ? [] : refs) {
    const { store } = await repo.readonlySession(ref)
    const view = { name: ref.branch ?? ref.tag, tag: "tag" in ref, commits: await repo.ancestry(ref), keys: await store.list(), contents: {} }
    for (const key of view.keys) {
      await store.get(key).then((data) => { view.contents[key] = Buffer.from(data).toString("base64") }, () => {})
    }
    views.push(view)
  }
  console.log(JSON.stringify(views))
}
main().catch((err) => { console.error(err); process.exitCode = 1 })
`

// write has Icechunk itself make a repository in a folder, and read it back. It reaches no file
// but those in the job's container.
func (j job) write(t testing.TB, folder string) (views []view) {
	t.Helper()
	library := testkit.Installed(t, "peers", "icechunk/node_modules/@earthmover/icechunk/index.js")
	input, err := json.Marshal(j)
	must(t, err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "node", "-e", writer, library, folder)
	cmd.Env = append(cmd.Environ(), "LD_PRELOAD="+testkit.Installed(t, "peers", "icechunk/c23.so"))
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("Icechunk: %v\n%s", err, &stderr)
	}
	must(t, json.Unmarshal(out, &views))
	return views
}
