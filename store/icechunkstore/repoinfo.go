package icechunkstore

import (
	"context"
	"fmt"
	"io/fs"
	"sync"
)

const repoKey = "repo"

// The fields of the tables Repo, Ref and SnapshotInfo.
const (
	repoVersion   field = 0
	repoTags      field = 1
	repoBranches  field = 2
	repoSnapshots field = 4
	repoConfig    field = 9

	refName     field = 0
	refSnapshot field = 1

	infoID      field = 0
	infoParent  field = 1
	infoTime    field = 2
	infoMessage field = 3
)

// A repoInfo is the history of version 2, which is all in one file.
type repoInfo struct {
	root      record
	snapshots records
	places    func() (map[id]int, error) // in snapshots
}

func openRepoInfo(ctx context.Context, f files) (*repoInfo, error) {
	buffer, err := f.load(ctx, repoKey, repoFile)
	if err != nil {
		return nil, err
	}
	r := new(repoInfo)
	r.places = sync.OnceValues(r.findPlaces)
	return r, parse(repoKey, func() error {
		r.root = rootOf(buffer)
		if version := r.root.uint8(repoVersion); version > newestVersion {
			return newerVersion(repoKey, version)
		}
		r.snapshots = r.root.records(repoSnapshots)
		return nil
	})
}

func (r *repoInfo) findPlaces() (map[id]int, error) {
	places := map[id]int{}
	return places, parse(repoKey, func() error {
		for i := range r.snapshots.len {
			places[r.snapshots.at(i).id(infoID)] = i
		}
		return nil
	})
}

func (*repoInfo) version() int { return 2 }

func (r *repoInfo) lookUp(ctx context.Context, name string, tag bool) (id, error) {
	refs, err := r.refs(ctx)
	if err != nil {
		return id{}, err
	}
	for _, ref := range refs {
		if ref.Name == name && ref.Tag == tag {
			at, _ := parseID(ref.Snapshot)
			return at, nil
		}
	}
	return id{}, fs.ErrNotExist
}

func (r *repoInfo) refs(context.Context) (all []Ref, err error) {
	left := allowance(len(r.root.Bytes))
	err = parse(repoKey, func() error {
		for _, kind := range []field{repoBranches, repoTags} {
			refs := r.root.records(kind)
			for i := range refs.len {
				ref := refs.at(i)
				name := ref.bytes(refName)
				if err := left.spend(len(name) + 12); err != nil {
					return err
				}
				snapshot := r.snapshots.at(int(ref.uint32(refSnapshot))).id(infoID)
				all = append(all, Ref{string(name), kind == repoTags, snapshot.String()})
			}
		}
		return nil
	})
	return all, err
}

func (r *repoInfo) commit(_ context.Context, snapshot id) (c Commit, err error) {
	places, err := r.places()
	if err != nil {
		return c, err
	}
	i, listed := places[snapshot]
	if !listed {
		return c, fmt.Errorf("the snapshot %s: %w", snapshot, fs.ErrNotExist)
	}
	err = parse(repoKey, func() error {
		info := r.snapshots.at(i)
		c = Commit{Snapshot: snapshot.String(), Time: timeOf(info.uint64(infoTime)), Message: string(info.bytes(infoMessage))}
		if parent := int32(info.uint32(infoParent)); parent >= 0 {
			c.Parent = r.snapshots.at(int(parent)).id(infoID).String()
		}
		return nil
	})
	return c, err
}

// container takes nothing from the settings but the start of a URL, which then needs the same leave as any other.
func (r *repoInfo) container(name string) (prefix string, err error) {
	err = parse(repoKey, func() error {
		if !r.root.has(repoConfig) {
			return nil
		}
		for _, c := range flexRoot(r.root.bytes(repoConfig)).member("virtual_chunk_containers").members() {
			if string(c.member("name").text()) == name {
				prefix = string(c.member("url_prefix").text())
				break
			}
		}
		return nil
	})
	if err == nil && prefix == "" {
		err = fmt.Errorf("the repository's settings have no container named %.100q", name)
	}
	return prefix, err
}
