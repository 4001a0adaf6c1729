package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/base/escape"
	"github.com/zarr/zarr/internal/hierarchy"
	"github.com/zarr/zarr/internal/scan"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store/icechunkstore"
)

// A history is what log prints.
type history struct {
	Version  int          `json:"version"`
	Branches []historyRef `json:"branches"`
	Tags     []historyRef `json:"tags"`
	Commits  []commit     `json:"commits"`
}

type historyRef struct {
	Name     string `json:"name"`
	Snapshot string `json:"snapshot"`
}

type commit struct {
	Snapshot string `json:"snapshot"`
	Parent   string `json:"parent,omitempty"`
	Time     string `json:"time"`
	Message  string `json:"message"`
}

func (a *app) logCommand() *cobra.Command {
	var asJSON bool
	var most int
	cmd := &cobra.Command{
		Use:   "log LOC",
		Short: "List the branches, tags and commits of an Icechunk repository",
		Long: `Prints each branch and tag with its snapshot. Then come the commits that lead to the branch main,
or to --at, newest first and with the first line of their message. Times are in UTC.`,
		Example: `  gozarr log s3://bucket/repo
  gozarr log repo --at v1.0 -n 5 --json`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.withoutRoot().place(cmd.Context(), args[0], location.Search(), a.atOption())
			if err != nil {
				return err
			}
			defer t.Close()
			if t.Repository == nil {
				if _, err := t.env.Open(cmd.Context(), t.Path); err != nil && !hierarchy.IsNotFound(err) {
					return t.blame(fmt.Errorf("%w: %w", icechunkstore.ErrNoRepository, err)) // such as wrong credentials
				}
				return t.blame(fmt.Errorf("%w, and nothing else has a history", icechunkstore.ErrNoRepository))
			}
			h, err := a.historyOf(cmd.Context(), t, most)
			if asJSON && err == nil {
				return a.printJSON(h)
			} else if !asJSON {
				err = errors.Join(err, h.print(a.stdout)) // what lies before a damaged commit is still of use
			}
			return t.blame(err)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with whole messages")
	cmd.Flags().VarP(parsed("N", func(text string) (err error) {
		most, err = parsePositive(text)
		return err
	}), "commits", "n", "show only the newest N commits")
	complete(cmd, "commits")
	return cmd
}

// historyOf returns all commits if most is 0.
func (a *app) historyOf(ctx context.Context, t *target, most int) (history, error) {
	h := history{t.Repository.Version(), []historyRef{}, []historyRef{}, []commit{}}
	refs, err := t.Repository.Refs(ctx)
	if scan.Unlisted(err) {
		a.warn(t.blame(err))
	} else if err != nil {
		return h, err
	}
	for _, ref := range refs {
		if ref.Tag {
			h.Tags = append(h.Tags, historyRef{ref.Name, ref.Snapshot})
		} else {
			h.Branches = append(h.Branches, historyRef{ref.Name, ref.Snapshot})
		}
	}
	for c, err := range t.Repository.Log(ctx) {
		if err != nil {
			return h, err
		}
		h.Commits = append(h.Commits, commit{c.Snapshot, c.Parent, c.Time.Format(time.RFC3339), c.Message})
		if len(h.Commits) == most {
			break
		}
	}
	return h, nil
}

func (h history) print(w io.Writer) error {
	var text strings.Builder
	for _, ref := range h.Branches {
		fmt.Fprintf(&text, "%s  branch  %s\n", ref.Snapshot, escape.Text(ref.Name))
	}
	for _, ref := range h.Tags {
		fmt.Fprintf(&text, "%s  tag     %s\n", ref.Snapshot, escape.Text(ref.Name))
	}
	if text.Len() > 0 {
		text.WriteString("\n")
	}
	for _, c := range h.Commits {
		subject, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
		fmt.Fprintf(&text, "%s  %s  %s\n", c.Snapshot, c.Time, escape.Text(strings.TrimSpace(subject)))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
