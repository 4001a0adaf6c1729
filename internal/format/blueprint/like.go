package blueprint

import (
	"github.com/zarr/zarr/codec"
	"github.com/zarr/zarr/internal/format/layout"
)

// CompressorsLike returns those of a readable array's bytes codecs that suit values of any type,
// or nil for the default.
func CompressorsLike(l *layout.Layout) []codec.Config {
	if IsShuffledByDefault(l) || l.ReadOnly != nil {
		return nil // another type, or another version, may have another default
	}
	c, configs := catalog{l.Registry(), l.Type, l.Node.Format}, []codec.Config{}
	s, _ := c.unwrappedSerializer(stagesOf(l))
	stored := s.compressors
	for _, e := range c.unwrapped(stored) {
		facts, settings := c.facts(e), e.Config.Object()
		if facts.ChangesValues() || facts.Filter {
			continue
		}
		if size, ok := facts.Find(codec.ElementSize); ok {
			settings = settings.Without(size.Name)
		}
		configuration, _ := settings.Value().Any().(map[string]any)
		configs = append(configs, codec.Config{Name: e.Name, Configuration: configuration})
	}
	if len(configs) == 0 && len(stored) > 0 {
		return nil // so that the new array is compressed too
	}
	return configs
}
