package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zarr/zarr/internal/base/jsondoc"
)

func (a *app) attrsCommand() *cobra.Command {
	var edits []jsondoc.Member // in the order given; one without a value removes
	cmd := &cobra.Command{
		Use:   "attrs LOC",
		Short: "Print or edit the attributes of an array or group",
		Long: `Prints the attributes as JSON, after applying any edits in the order given.
An edit changes nothing else, and loses no edit that another writer makes meanwhile.`,
		Example: `  gozarr attrs era5.zarr/temperature
  gozarr attrs era5.zarr/temperature --set 'units="K"' --set 'valid_range=[180,340]' --unset comment`,
		Args: arguments("LOC"),
		RunE: func(cmd *cobra.Command, args []string) error {
			show := func(t *target) error {
				if attrs := t.node.Entry().Attributes(); attrs != nil {
					return a.printJSON(attrs.Value())
				}
				return a.printJSON(jsondoc.Value("{}"))
			}
			if len(edits) == 0 {
				return a.reading(cmd.Context(), args[0], show)
			}
			if len(a.at) > 0 {
				return usagef("--at is for what is read: an Icechunk repository is read-only")
			}
			return a.changing(cmd.Context(), args[0], func(t *target) error {
				if err := t.node.UpdateAttributes(cmd.Context(), func(attrs jsondoc.Object) jsondoc.Object {
					return edited(attrs, edits)
				}); err != nil {
					return err
				}
				return show(t)
			})
		},
	}
	cmd.Flags().Var(parsed("KEY=JSON", func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("it has to be KEY=JSON")
		}
		// The limit on depth is applied when the document is stored.
		v, err := jsondoc.Parse([]byte(value), math.MaxInt)
		if err != nil {
			return fmt.Errorf(`the value is not JSON; text needs quotes, as in '%s="%s"'`, key, cmp.Or(strings.Trim(value, `"'`), "text"))
		}
		edits = append(edits, jsondoc.Member{Name: key, Value: v.Strict()})
		return nil
	}), "set", "set an attribute (repeatable)")
	cmd.Flags().Var(parsed("KEY", func(key string) error {
		edits = append(edits, jsondoc.Member{Name: key})
		return nil
	}), "unset", "remove an attribute (repeatable)")
	complete(cmd, "set")
	complete(cmd, "unset")
	return cmd
}

func edited(attrs jsondoc.Object, edits []jsondoc.Member) jsondoc.Object {
	for _, edit := range edits {
		if edit.Value == nil {
			attrs = attrs.Without(edit.Name)
		} else {
			attrs = attrs.With(edit.Name, edit.Value)
		}
	}
	return attrs
}
