package nd

// Span returns the first selected element of an array with the given strides,
// and the one after the last.
func (s Selection) Span(strides []int64) (from, to int64) {
	for i := range s.Dims {
		if d := &s.Dims[i]; d.Points == nil {
			from += d.Start * strides[d.Axis]
			to += (d.Start + (d.Count-1)*d.Step) * strides[d.Axis]
		} else {
			least, most := d.Points.span(strides)
			from += least
			to += most
		}
	}
	return from, to + 1
}

// Spans calls visit, in order, with at most limit disjoint spans that between them
// hold every selected element of an array in C order.
func (s Selection) Spans(strides []int64, limit int64, visit func(from, to int64)) {
	outer := 0
	for ; outer < len(s.Dims); outer++ {
		d := &s.Dims[outer]
		if d.Points != nil || d.Axis != outer || d.Count > limit || d.Step == 1 && outer == len(s.Dims)-1 {
			break
		}
		limit /= d.Count
	}
	from, to := Selection{Dims: s.Dims[outer:]}.Span(strides)
	var walk func(dims []Dim, offset int64)
	walk = func(dims []Dim, offset int64) {
		if len(dims) == 0 {
			visit(offset+from, offset+to)
			return
		}
		for i := range dims[0].Count {
			walk(dims[1:], offset+(dims[0].Start+i*dims[0].Step)*strides[dims[0].Axis])
		}
	}
	walk(s.Dims[:outer], 0)
}
