package serve

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/format/meta"
)

const membersPerPage = 500

// members returns a page of the members whose name or title holds the text of match, in any case.
func (s *Server) members(ctx context.Context, q url.Values) (any, error) {
	from, err := integers(q, "from")
	if err != nil {
		return nil, err
	}
	// Each letter that is typed asks again.
	all, err := s.listings.get(ctx, q.Get("path"), func() ([]summary, int, error) {
		all, err := s.list(ctx, q.Get("path"))
		return all, len(all) * memoOverhead, err
	})
	if err != nil {
		return nil, err
	}
	match := strings.ToLower(strings.TrimSpace(q.Get("match")))
	members := slices.DeleteFunc(slices.Clone(all), func(m summary) bool {
		_, name := meta.Split(m.Path)
		return !strings.Contains(strings.ToLower(name+"\n"+m.Title), match)
	})
	if len(from) > 0 {
		members = members[min(from[0], int64(len(members))):]
	}
	page := members[:min(len(members), membersPerPage)]
	return map[string]any{"members": page, "more": len(members) - len(page), "total": len(all)}, nil
}

func (s *Server) list(ctx context.Context, path string) ([]summary, error) {
	n, err := s.open(ctx, path)
	if err != nil {
		return nil, err
	}
	members := n.Members(ctx)
	if len(members) == 1 && members[0].Path == n.Entry().Path {
		return nil, members[0].Err
	}
	all := make([]summary, len(members))
	for i, m := range members {
		if m.Err != nil {
			all[i] = summary{Path: m.Path, Kind: "broken", Unreadable: []string{display.WithFlags(m.Err.Error())}}
		} else {
			all[i] = summarize(m.Node)
		}
	}
	return all, ctx.Err() // members that were given up are not broken
}
