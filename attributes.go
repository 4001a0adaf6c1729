package zarr

import "fmt"

// DecodeAttributes stores the node's attributes in what v points to, usually a struct, by the
// rules of [encoding/json.Unmarshal]. Integers are exact at any size that their field holds.
//
// Stored attributes may have NaN, Infinity and -Infinity, bare as Python writes them, or as strings.
// A float takes either form. To a string, and to a type's own UnmarshalJSON, both are strings.
// An empty interface gets the values that [Node.Attributes] returns.
func (n *Node) DecodeAttributes(v any) error {
	if err := n.core().Entry().Attributes().Value().Decode(v); err != nil {
		return fmt.Errorf("the attributes of %s: %w", n.core().Entry().Key(), err)
	}
	return nil
}
