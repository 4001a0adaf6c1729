package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/transfer"
)

// copyFlags are the flags of copy.
type copyFlags struct {
	options     transfer.Options
	selection   selection
	temp        string
	dryRun      bool
	part, parts int
}

func (a *app) copyCommand() *cobra.Command {
	c := copyFlags{options: transfer.Options{Memory: transfer.DefaultMemory}}
	cmd := &cobra.Command{
		Use:   "copy SRC... DST",
		Short: "Copy or join arrays, hierarchies and netCDF, TIFF or .npy files, changing their layout",
		Long: `Copies an array, a hierarchy or a .npy file, and keeps whatever it is not told to change.
In a hierarchy, a shape or selection by name applies to each array that has those dimensions.
In an OME-Zarr image it goes by the axes, and all levels and labels are cut to the same region.

With --concat, the sources are joined in the order of the dimension's coordinate, or without
one in the order of their names. What lacks the dimension has to be the same in all. A quoted
pattern stands for all that it matches, on a disk or in a bucket.

A DST named *.json gets kerchunk references to the sources' chunks, and no copy of them.

The process stays under --memory plus 64 MiB. Where that would mean reading the source
many times, the values pass through --temp.

DST has no metadata until the copy is complete, and --overwrite leaves the old node in use
until then. A source that changes meanwhile is an error. After an interruption, repeat the
command with --resume. To use many machines, run it with --part 1/N to N/N, and then with
--resume.`,
		Example: `  gozarr copy era5.zarr series.zarr --chunks time=-1,lat=10,lon=10
  gozarr copy era5.zarr s3://bucket/era5.zarr --zarr-format 3 --shards auto
  gozarr copy era5.zarr january.zip -s time=0:31
  gozarr copy 'era5/*.nc' era5.zarr --concat time
  gozarr copy 'era5/*.nc' era5.json --concat time
  gozarr copy cells.ome.tif cells.zarr --levels auto
  gozarr copy volume.npy volume.zarr --chunks 64,64,64`,
		Args: copyArguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.copy(cmd.Context(), &c, args[:len(args)-1], args[len(args)-1])
		},
	}
	c.addResultFlags(cmd)
	c.addJobFlags(cmd, "carry on an unfinished copy, or compare a finished one with the source",
		"replace the array, group or unfinished copy at DST, once the new one is complete")
	return cmd
}

// addJobFlags adds the flags that say how a plan is carried out.
func (c *copyFlags) addJobFlags(cmd *cobra.Command, resume, overwrite string) {
	f := cmd.Flags()
	memoryFlag(cmd, &c.options.Memory, "memory to stay within")
	f.BoolVar(&c.options.Resume, "resume", false, resume)
	f.BoolVar(&c.options.Overwrite, "overwrite", false, overwrite)
	f.BoolVar(&c.dryRun, "dry-run", false, "print the plan, and write nothing")
	f.Var(parsed("K/N", c.setPart), "part", "do only share K of N, from 1/N to N/N, and do not publish")
	f.StringVar(&c.temp, "temp", "", "`LOC` for values between two passes (default: the system's temporary folder)")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "part")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "resume")
	complete(cmd, "part")
}

func copyArguments(cmd *cobra.Command, args []string) error {
	return arguments(append(slices.Repeat([]string{"SRC"}, max(len(args)-1, 1)), "DST")...)(cmd, args)
}

func (c *copyFlags) setPart(text string) (err error) {
	k, n, _ := strings.Cut(text, "/")
	if c.part, err = parsePositive(k); err == nil {
		c.parts, err = parsePositive(n)
	}
	if err != nil || c.part > c.parts {
		return errors.New("it has to be K/N with K from 1 to N, such as 3/8")
	}
	return nil
}

// goOverhead is the part of the promised 64 MiB that Go's runtime may have. The rest is
// for the program's own pages, of which the system may map all, and for compressors in C.
const goOverhead = 4 << 20

// limitMemory holds Go's collector to a job's memory, unless its limit is lower already.
func limitMemory(memory int64) {
	debug.SetMemoryLimit(min(min(memory, 1<<62)+goOverhead, debug.SetMemoryLimit(-1)))
}

func (a *app) copy(ctx context.Context, c *copyFlags, from []string, to string) error {
	opts := c.parsed()
	limitMemory(opts.Memory)
	if references, err := a.wantsReferences(ctx, to); err != nil {
		return err
	} else if references {
		return a.copyReferences(ctx, c, from, to, opts)
	}
	if len(from) > 1 && opts.Concat == "" {
		return errNoConcat
	}
	src, err := a.withoutRoot().openCopied(ctx, from, to, &opts)
	if err != nil && c.options.Resume && c.parts == 0 && !c.dryRun {
		return a.finishWithoutSource(ctx, to, err)
	} else if err != nil {
		return err
	}
	defer src.close()
	dst, err := a.openDestination(ctx, c, src, to)
	if err != nil {
		return err
	}
	defer dst.discard()

	err = a.runJob(ctx, c, opts, "copying", func(opts transfer.Options) (*transfer.Plan, error) { return src.plan(ctx, dst.Location, opts) })
	if err != nil {
		return fmt.Errorf("copy %s to %s: %w", src, dst.name, err)
	}
	if c.dryRun {
		return nil
	}
	return dst.finish()
}

// runJob makes a plan, and does with it what the flags say.
func (a *app) runJob(ctx context.Context, c *copyFlags, opts transfer.Options, doing string, newPlan func(transfer.Options) (*transfer.Plan, error)) error {
	opts.TempDir = c.temp
	if strings.Contains(c.temp, "://") {
		temp, err := a.withoutRoot().place(ctx, c.temp, location.NoSync())
		if err != nil {
			return err
		}
		defer temp.Close()
		opts.TempDir, opts.TempStore = "", temp.Store
	}
	bar := a.progress(doing, "")
	defer bar.done()
	opts.Progress = bar.set
	plan, err := newPlan(opts)
	if err != nil {
		return err
	}
	for _, note := range plan.Notes() {
		a.notef("gozarr: note: %s", display.WithFlags(note))
	}
	from, to := plan.Share(c.part-1, c.parts)
	if c.dryRun {
		_, err := fmt.Fprint(a.stdout, plan)
		if c.parts > 0 && err == nil {
			_, err = fmt.Fprintf(a.stdout, "%-17s%d of %d tasks\n", "this part", to-from, plan.Tasks())
		}
		return err
	}
	if err := plan.Begin(ctx); err != nil {
		return err
	}
	if c.parts > 0 {
		return plan.Run(ctx, from, to)
	}
	return plan.Publish(ctx)
}

// finishWithoutSource finishes an overwrite that is complete. Otherwise it returns the source's error.
func (a *app) finishWithoutSource(ctx context.Context, to string, sourceErr error) error {
	t, err := a.place(ctx, to, location.FindRoot())
	if err != nil {
		return sourceErr
	}
	defer t.Close()
	found, err := transfer.FinishOverwrite(ctx, t.Store, t.Path, t.options...)
	if !found {
		return sourceErr
	} else if err == nil {
		a.notef("gozarr: note: put the complete copy in place without its source: %s", explain(sourceErr))
	}
	return t.blame(err)
}
