package cli

import (
	"context"
	"fmt"
	"net"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/app/serve"
	"github.com/zarr/zarr/internal/convention"
	"github.com/zarr/zarr/internal/format/meta"
	"github.com/zarr/zarr/location"
)

func (a *app) serveCommand() *cobra.Command {
	var address string
	var origins []string
	cmd := &cobra.Command{
		Use:   "serve LOC",
		Short: "Show a store in the browser, and publish it read-only",
		Long: `Serves a viewer at /, and the store under /data/ for zarr-python, xarray and other readers.
A group without consolidated metadata gets it on the fly; nothing is written.

Every object below LOC is published, without a password. By default only this machine can
connect, and no other site's page can read anything. Ctrl-C stops the server.`,
		Example: `  gozarr serve era5.zarr
  gozarr serve era5.nc
  gozarr serve s3://bucket/plate.zip --listen 127.0.0.1:0
  gozarr serve image.zarr --cors https://viewer.example.org`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for i, origin := range origins {
				if origins[i], err = serve.ParseOrigin(origin); err != nil {
					return usagef("--cors: %w", err)
				}
			}
			if _, _, err := net.SplitHostPort(address); err != nil {
				return usagef("--listen takes HOST:PORT, such as 127.0.0.1:8080, not %q", address)
			}
			// The store is rooted at LOC, so that nothing above it is within reach.
			t, err := a.withoutRoot().place(cmd.Context(), args[0], location.Confined(), location.Search(), a.atOption())
			if err != nil {
				return err
			}
			defer t.Close()
			server, err := serve.New(cmd.Context(), t.Store, serve.Config{
				Name: storeName(t.String()), Origins: origins, Options: t.options, Image: a.imageAbove(cmd.Context(), t, args[0]),
				Warn: func(err error) { a.warn(t.blame(err)) },
			})
			if err != nil {
				return t.blame(err)
			}
			l, err := net.Listen("tcp", address)
			if err != nil {
				return fmt.Errorf("%w; --listen chooses another address, and port 0 any free one", err)
			}
			a.announce(t, l)
			return server.Serve(cmd.Context(), l)
		},
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`; port 0 is any free one")
	cmd.Flags().StringArrayVar(&origins, "cors", nil, "let pages from `ORIGIN` read /data/; * is any (repeatable)")
	return cmd
}

// imageAbove returns the image that the target is a level of, if its zeros would pass for missing values without that.
func (a *app) imageAbove(ctx context.Context, t *target, loc string) *meta.Node {
	n, err := t.env.Open(ctx, t.Path)
	if err != nil || !n.Entry().Array || n.Check() != nil {
		return nil // the server reports what is wrong
	}
	if alone, _ := convention.Coding(n.Layout(), convention.Surroundings{}); len(alone.Marks) == 0 {
		return nil
	}
	// The store that is served leads nowhere else.
	free, err := a.openToRead(ctx, loc)
	if err != nil {
		return nil
	}
	defer free.Close()
	if group, _ := free.node.Parent(ctx); group != nil && convention.IsImage(group.Entry().Node) {
		return group.Entry().Node
	}
	return nil
}

// storeName returns the last name of a location, also if that is written as ".".
func storeName(loc string) string {
	if whole, err := filepath.Abs(loc); err == nil {
		loc = whole
	}
	return filepath.Base(loc)
}

// announce prints the address on stdout, where a script can pick it up.
func (a *app) announce(t *target, l net.Listener) {
	host := l.Addr().String()
	if bound := l.Addr().(*net.TCPAddr); bound.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", bound.Port)
	}
	if !serve.IsLoopback(l) {
		a.warn(fmt.Errorf("anyone who can reach %s can read all of %s", l.Addr(), t))
	}
	a.notef("Serving %s read-only at http://%s/data until Ctrl-C. The viewer is at", t, host)
	fmt.Fprintf(a.stdout, "http://%s/\n", host)
}
