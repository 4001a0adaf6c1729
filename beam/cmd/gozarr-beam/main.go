// Command gozarr-beam copies or joins Zarr arrays, hierarchies and netCDF files on an Apache Beam runner.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/flink"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/spark"
	"github.com/spf13/cobra"

	"github.com/zarr/zarr/beam/zarrbeam"
	"github.com/zarr/zarr/internal/app/cli"
	"github.com/zarr/zarr/internal/app/display"
	"github.com/zarr/zarr/internal/base/address"
	"github.com/zarr/zarr/internal/base/escape"
)

func main() {
	flag.Usage = func() {
		_ = command(nil).Help()
		fmt.Fprintln(os.Stderr, "\nBeam's flags:")
		flag.PrintDefaults()
	}
	flag.Parse() // Beam's flags, up to SRC
	beam.Init()  // on a worker, this does not return
	os.Exit(run(context.Background(), *runners.Runner, flag.Args()))
}

// run returns the exit code: 1 for a failure and 2 for wrong usage.
func run(ctx context.Context, runner string, args []string) int {
	code := 2
	cmd := command(func(job zarrbeam.Job) error {
		// Beam's default is Prism, which opens a port to the network. Nobody should get that unasked.
		if runner == "" {
			return errors.New("--runner has to come first: dataflow, flink, spark, universal or prism")
		}
		code = 1
		p, s := beam.NewPipelineWithRoot()
		_, err := zarrbeam.Copy(ctx, s, job)
		if err == nil {
			_, err = beam.Run(ctx, runner, p)
		}
		return err
	})
	cmd.SetArgs(append([]string{}, args...))
	if err := cmd.Execute(); err != nil {
		for line := range strings.Lines("gozarr-beam: " + display.WithFlags(err.Error())) {
			fmt.Fprintln(os.Stderr, escape.Text(strings.TrimSuffix(line, "\n")))
		}
		return code
	}
	return 0
}

func command(submit func(zarrbeam.Job) error) *cobra.Command {
	var job zarrbeam.Job
	cmd := &cobra.Command{
		Use: "gozarr-beam --runner NAME [Beam's flags] SRC... DST",
		Long: `Does what "gozarr copy" does, on an Apache Beam runner. Beam's flags stand before SRC, and
those of the copy after it. Run it again to carry on after a failure. With --levels and no
DST, it does what "gozarr pyramid" does.`,
		Args:          cobra.MinimumNArgs(1),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	options := cli.AddCopyFlags(cmd)
	f := cmd.Flags()
	temp := f.String("temp", "", "`FOLDER` on each worker for values between two passes")
	f.IntVar(&job.Parts, "parts", 0, "number of shares to divide the work into (default 100)")
	f.StringVar(&job.At, "at", "", "read an Icechunk repository at `NAME`, a branch, tag or snapshot (default main)")
	f.BoolVar(&job.Anonymous, "anonymous", false, "send no credentials for SRC")
	payer := cli.AddPayerFlag(f)
	f.StringArrayVar(&job.Allow, "allow", nil, "let references point below `PREFIX` (repeatable)")
	f.IntSliceVar(&job.MissingStatus, "missing-status", nil, "HTTP status `CODE` that also means \"not found\" in SRC")
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if strings.Contains(*temp, "://") || address.CheckPath(*temp) != nil {
			return errors.New("--temp has to be a folder on the workers")
		}
		// A worker has another working folder.
		for i, loc := range args {
			if !strings.Contains(loc, "://") && !strings.HasPrefix(strings.ToLower(loc), "file:/") {
				if args[i], err = address.Abs(loc); err != nil {
					return err
				}
			}
		}
		last := len(args) - 1
		if job.Source, job.Options = args[0], options(); last > 0 {
			job.Sources, job.Destination = args[1:last], args[last]
		} else if job.Options.Levels == 0 {
			return errors.New("DST is missing")
		}
		if last > 1 && job.Options.Concat == "" {
			return errors.New("several sources need --concat DIM, the dimension to join them along")
		}
		job.Options.TempDir = *temp
		job.RequesterPays, job.BillingProject = payer.Pays, payer.Project
		return submit(job)
	}
	return cmd
}
