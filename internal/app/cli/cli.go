// Package cli is the gozarr command. Each of its commands has a file, with a
// constructor that is listed in [app.commands].
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/codecs/compress"
)

// An app is one run of the command: its streams and its global flags.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	stderr *console
	globalFlags
}

// commands lists the commands that gozarr has.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.infoCommand(),
		a.readCommand(),
		a.createCommand(),
		a.writeCommand(),
		a.locateCommand(),
		a.attrsCommand(),
		a.consolidateCommand(),
		a.resizeCommand(),
		a.appendCommand(),
		a.rmCommand(),
		a.copyCommand(),
		a.pyramidCommand(),
		a.migrateCommand(),
		a.verifyCommand(),
		a.diffCommand(),
		a.digestCommand(),
		a.statsCommand(),
		a.logCommand(),
		a.serveCommand(),
		a.sampleCommand(),
	}
}

// Main runs the command with the process's arguments, and returns its exit code.
// Without a version it takes that of the build.
func Main(version string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: newConsole(os.Stderr)}
	return a.run(ctx, version, os.Args[1:])
}

func (a *app) run(ctx context.Context, version string, args []string) int {
	root := a.rootCommand(version)

	// Whatever fails before a command starts is wrong usage.
	started := false
	for _, cmd := range a.commands() {
		if work := cmd.RunE; work != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				if err := a.checkAt(cmd); err != nil {
					return err
				}
				started = true
				return work(cmd, args)
			}
		}
		root.AddCommand(cmd)
	}
	root.SetArgs(keepNumbers(root, args))
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
	case !started || errors.As(err, new(usageError)):
		a.stderr.say("gozarr: " + explain(err))
		a.stderr.say(fmt.Sprintf("Run '%s --help' for usage.", cmd.CommandPath()))
		return 2
	case ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))):
		a.stderr.say("gozarr: interrupted")
	default:
		a.fail(err)
	}
	return 1
}

// takesNumbers annotates a command whose arguments may start with a negative number.
const takesNumbers = "takes numbers"

// keepNumbers puts a space before such an argument, which would otherwise be taken for a flag.
func keepNumbers(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...)
	cmd, _, _ := root.Find(args)
	if _, ok := cmd.Annotations[takesNumbers]; ok {
		for i, arg := range args {
			if _, err := parseShape(arg); err == nil && strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
				args[i] = " " + arg
			}
		}
	}
	return args
}

func (a *app) rootCommand(version string) *cobra.Command {
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	root := &cobra.Command{
		Use:   "gozarr",
		Short: "Inspect, read, write and copy Zarr arrays",
		Long: `gozarr inspects, reads, writes and copies Zarr arrays, versions 2 and 3.

A location (LOC) is a path or a URL (file, http, https, s3, gs, az) of any array or group,
also inside a zip, netCDF, HDF5 or TIFF file, kerchunk references or an Icechunk repository:
era5.zarr/temperature, plate.zip/A/1/0, era5.nc/t2m.

The exit code is 0 for success, 1 for a failure or a difference, and 2 for wrong usage.`,
		Example: `  gozarr info era5.zarr
  gozarr read era5.zarr/temperature -s time=0,lat=10:20 -o slice.csv
  gozarr copy era5.zarr series.zarr --chunks time=-1,lat=10,lon=10`,
		SilenceErrors: true,
		SilenceUsage:  true,

		// Cobra's own suggestions take several lines, which a message cannot have.
		SuggestionsMinimumDistance: 2,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			} else if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return fmt.Errorf("unknown command %q: did you mean %q?", args[0], near[0])
			}
			return fmt.Errorf("unknown command %q", args[0])
		},
	}
	// Cobra's own flag takes a template for this text. Templates call methods by name, and so
	// make the linker keep every method of the cloud SDKs, a quarter of the program.
	showVersion := root.Flags().BoolP("version", "v", false, "version for gozarr")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*showVersion {
			return cmd.Help()
		}
		_, err := fmt.Fprintf(a.stdout, "gozarr %s (%s, %s/%s, zstd encoder %s)\n", cmp.Or(version, "(devel)"), runtime.Version(), runtime.GOOS, runtime.GOARCH, compress.ZstdEncoder)
		return err
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.addGlobalFlags(root)
	return root
}
