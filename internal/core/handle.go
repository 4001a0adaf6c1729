package core

// A Handle lies within the root package's Node, under a name that is not exported. Its methods
// are not exported either, so only this module gets at the node.
type Handle struct{ node *Node }

func (h *Handle) handle() *Handle { return h }

type holder interface{ handle() *Handle }

// Of returns what lies within a *zarr.Node, *zarr.Array or *zarr.Group.
func Of(public holder) *Node { return public.handle().node }

// As returns n within a new zarr.Node, and nil for nil.
func As[Public any, Pointer interface {
	*Public
	holder
}](n *Node) Pointer {
	if n == nil {
		return nil
	}
	public := Pointer(new(Public))
	public.handle().node = n
	return public
}

// Apply returns options as the root package's Options change them.
func Apply[Option ~func(*Options)](o Options, opts ...Option) Options {
	for _, opt := range opts {
		opt(&o)
	}
	return o
}
