package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/zarr/zarr"
	"github.com/zarr/zarr/internal/jobs/coordinate"
	"github.com/zarr/zarr/internal/nd/index"
	"github.com/zarr/zarr/location"
	"github.com/zarr/zarr/store/icechunkstore"
)

// globalFlags are the flags that every command has.
type globalFlags struct {
	consolidated  string
	root          string
	at, allow     []string
	anonymous     bool
	payer         *Payer
	missingStatus []int
	concurrency   int
	limits        zarr.Limits
	unsafeWrites  bool
	trace, quiet  bool
}

func (g *globalFlags) addGlobalFlags(root *cobra.Command) {
	f := root.PersistentFlags()
	g.consolidated = "auto"
	f.Var(choiceOf(&g.consolidated, "auto", "require", "ignore"), "consolidated", "use of consolidated metadata")
	f.StringVar(&g.root, "root", "", "`LOC` of the hierarchy's root, up to which changes keep consolidated metadata current")
	f.StringArrayVar(&g.at, "at", nil, "read an Icechunk repository at `NAME`, a branch, tag or snapshot (default main)")
	f.StringArrayVar(&g.allow, "allow", nil, "let references and virtual chunks point below `PREFIX`, a path or URL (repeatable)")
	f.BoolVar(&g.anonymous, "anonymous", false, "send no credentials to S3, GCS or Azure")
	g.payer = AddPayerFlag(f)
	f.Var(parsed("CODE", g.addMissingStatus), "missing-status", "HTTP status that also means \"not found\", such as 403 (repeatable)")
	f.Var(parsed("N", func(text string) (err error) {
		g.concurrency, err = parsePositive(text)
		return err
	}), "concurrency", "most store requests at once (default: suits the store)")
	f.Var(parsed("NAME=VALUE", g.setLimit), "limit", "change a limit: "+strings.Join(limitNames(), ", ")+" (repeatable)")
	f.BoolVar(&g.unsafeWrites, "unsafe-writes", false, "change parts of objects in a store without conditional writes")
	f.BoolVar(&g.trace, "trace", false, "print every store request on stderr")
	f.BoolVarP(&g.quiet, "quiet", "q", false, "print no progress, notes or warnings")
	complete(root, "consolidated", "auto", "require", "ignore")
	complete(root, "missing-status", "403")
	complete(root, "concurrency")
	complete(root, "at")
	_ = root.RegisterFlagCompletionFunc("limit", cobra.FixedCompletions(
		strings.Fields(strings.Join(limitNames(), "= ")+"="), cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

// checkAt refuses an --at that a command would pass over.
func (g *globalFlags) checkAt(cmd *cobra.Command) error {
	switch name := cmd.Name(); {
	case len(g.at) == 0:
	case slices.Contains([]string{"create", "write", "consolidate", "resize", "rm", "pyramid", "migrate", "sample"}, name):
		return fmt.Errorf("--at is for what is read, and %s only writes: an Icechunk repository is read-only", name)
	case slices.Contains(g.at, ""):
		return errors.New("--at is empty")
	case len(g.at) > 2 || len(g.at) == 2 && name != "diff":
		return errors.New("--at takes one name; only diff takes a second, for B")
	}
	return nil
}

// atOption returns what --at says of a location that is read.
func (g *globalFlags) atOption() location.Option { return location.At(cmp.Or(g.at...)) }

// noRepository is the error for an --at that no source has a use for.
func (g *globalFlags) noRepository() error {
	return fmt.Errorf("%w to open at %q", icechunkstore.ErrNoRepository, g.at[0])
}

// A Payer is what --requester-pays says.
type Payer struct {
	Pays    bool
	Project string // on GCS
}

// AddPayerFlag adds --requester-pays, whose value is optional.
func AddPayerFlag(flags *pflag.FlagSet) *Payer {
	p := new(Payer)
	// With the type "bool" and "true" for no value, the help shows the flag bare.
	flags.VarPF(parsed("bool", func(text string) error {
		*p = Payer{Pays: true, Project: text}
		if pays, err := strconv.ParseBool(text); err == nil {
			*p = Payer{Pays: pays}
		}
		return nil
	}), "requester-pays", "", "pay for the requests to a Requester Pays bucket; on GCS, --requester-pays=PROJECT").NoOptDefVal = "true"
	return p
}

func (g *globalFlags) addMissingStatus(text string) error {
	for part := range strings.SplitSeq(text, ",") {
		code, err := strconv.Atoi(part)
		if err != nil || code < 400 || code > 599 {
			return errors.New("it has to be an HTTP status from 400 to 599")
		}
		g.missingStatus = append(g.missingStatus, code)
	}
	return nil
}

func limitNames() []string { return []string{"rank", "shard-depth", "json-depth", "document", "chunk"} }

func (g *globalFlags) setLimit(text string) (err error) {
	switch name, value, _ := strings.Cut(text, "="); name {
	case "rank":
		g.limits.Rank, err = parsePositive(value)
	case "shard-depth":
		g.limits.ShardDepth, err = parsePositive(value)
	case "json-depth":
		g.limits.JSONDepth, err = parsePositive(value)
	case "document":
		g.limits.DocumentBytes, err = parseSize(value)
	case "chunk":
		g.limits.ChunkBytes, err = parseSize(value)
	default:
		err = fmt.Errorf("the limits are %s", strings.Join(limitNames(), ", "))
	}
	return err
}

// A parsedFlag is a flag that a function parses, so that a bad value is wrong usage.
type parsedFlag struct {
	form, text string
	parse      func(string) error
}

// parsed returns a flag whose value the help shows as form.
func parsed(form string, parse func(string) error) *parsedFlag {
	return &parsedFlag{form: form, parse: parse}
}

func (f *parsedFlag) Type() string   { return f.form }
func (f *parsedFlag) String() string { return f.text }

func (f *parsedFlag) Set(text string) error {
	f.text = text
	return f.parse(text)
}

func choiceOf(value *string, choices ...string) *parsedFlag {
	return &parsedFlag{strings.Join(choices, "|"), *value, func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("it has to be one of %s", strings.Join(choices, ", "))
		}
		*value = text
		return nil
	}}
}

// choiceFlag adds a flag with fixed choices. Its default is what value holds.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	cmd.Flags().Var(choiceOf(value, choices...), name, usage)
	complete(cmd, name, choices...)
}

// memoryFlag adds --memory, which takes a size such as 512MiB. Its default is what value holds.
func memoryFlag(cmd *cobra.Command, value *int64, usage string) {
	f := parsed("SIZE", func(text string) (err error) {
		*value, err = parseSize(text)
		return err
	})
	if *value != 0 {
		f.text = formatSize(*value)
	}
	cmd.Flags().Var(f, "memory", usage)
	complete(cmd, "memory")
}

// selectFlag adds -s. Without it terms stays nil, which selects everything.
func selectFlag(cmd *cobra.Command, s *selection) {
	cmd.Flags().VarP(parsed("SEL", func(text string) error {
		more, err := index.Parse(text)
		s.terms = append(s.terms, more...)
		if more != nil {
			s.parts = append(s.parts, strings.TrimRight(text, ", "))
		}
		return err
	}), "select", "s", "part of the array, as in NumPy (0,100:200,::2) or by name (time=0:24,lat=5)")
	complete(cmd, "select")
}

// whereFlag adds --where.
func whereFlag(cmd *cobra.Command, s *selection) {
	cmd.Flags().Var(parsed("COND", func(text string) error {
		more, err := coordinate.Parse(text)
		s.conditions = append(s.conditions, more...)
		if more != nil {
			s.where = strings.TrimLeft(s.where+","+strings.TrimRight(text, ", "), ",")
		}
		return err
	}), "where", "part by coordinates, as in time=2023-03,lat=35:70,lon=-13.4")
	complete(cmd, "where")
}

// A selection is what the flags -s and --where of a command say together.
type selection struct {
	terms []index.Term
	parts []string

	conditions []coordinate.Condition
	where      string
}

func (s selection) String() string { return strings.Join(s.parts, ",") }

// complete has the shell offer the given values for a flag, and no file names.
func complete(cmd *cobra.Command, flag string, values ...string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// arguments requires one argument for each name, such as "LOC".
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Join(names[len(args):], " and "))
		case len(args) > len(names):
			return fmt.Errorf("%s takes only %s, but was also given %q", cmd.Name(), strings.Join(names, " and "), args[len(names)])
		}
		if i := slices.Index(args, ""); i >= 0 && names[i] != "SHAPE" && names[i] != "I,J,..." {
			return fmt.Errorf("%s is empty", names[i])
		}
		return nil
	}
}

func parsePositive(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, errors.New("it has to be a whole number above 0")
	}
	return n, nil
}

// parseSize reads a positive number of bytes, such as 512MiB or 2GB.
func parseSize(text string) (int64, error) {
	n, err := humanize.ParseBytes(text)
	if err != nil || n < 1 || n > math.MaxInt64 {
		return 0, errors.New("it has to be a size such as 512MiB or 2GB")
	}
	return int64(n), nil
}

// formatSize writes a number of bytes, such as "1.5 MiB".
func formatSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
