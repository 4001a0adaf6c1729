package pco

// A page decodes the numbers of a chunk, which has exactly one page in a standalone stream.
type page[L latent] struct {
	// Most chunks need only one of the sequences, whose tables are large.
	distances          *sequence[uint32]
	primary, secondary *sequence[L]
	joined             [batchSize]L
}

func (p *page[L]) decode(dst []byte, in *reader, c *chunk) error {
	size := c.t.Size()
	defer p.release()
	if err := p.start(&in.bitstream, c, len(dst)/size); err != nil {
		return err
	}
	for len(dst) > 0 {
		n := min(len(dst)/size, batchSize)
		if err := p.next(in, c, n); err != nil {
			return err
		}
		if err := p.join(dst[:n*size], c, n); err != nil {
			return err
		}
		dst = dst[n*size:]
	}
	return in.align()
}

// start reads the header of a page of n numbers.
func (p *page[L]) start(in *bitstream, c *chunk, n int) error {
	if c.distances.bits > 0 {
		if err := made(&p.distances).start(in, &c.distances, &plain, n, c.delta.head); err != nil {
			return err
		}
	}
	if err := made(&p.primary).start(in, &c.primary, &c.delta, n, c.delta.head); err != nil {
		return err
	}
	if c.secondary.bits > 0 {
		d := &plain
		if c.delta.secondary {
			d = &c.delta
		}
		if err := made(&p.secondary).start(in, &c.secondary, d, n, d.head); err != nil {
			return err
		}
	}
	return in.align()
}

// next decodes the next n latents of each sequence.
func (p *page[L]) next(in *reader, c *chunk, n int) error {
	var distances *[batchSize]uint32
	if c.distances.bits > 0 {
		if err := p.distances.next(in, n, nil); err != nil {
			return err
		}
		distances = &p.distances.batch
	}
	if err := p.primary.next(in, n, distances); err != nil || c.secondary.bits == 0 {
		return err
	}
	return p.secondary.next(in, n, distances)
}

func (p *page[L]) release() {
	for _, s := range [...]*sequence[L]{p.primary, p.secondary} {
		if s != nil {
			s.release()
		}
	}
}

// made returns *p, which it allocates the first time.
func made[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}
