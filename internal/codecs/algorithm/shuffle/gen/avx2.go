package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // so that the code reads as assembly
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // so that the code reads as assembly
	"github.com/mmcloughlin/avo/reg"
)

// AVX2 zips within each half of a register, so the halves hold two separate
// groups of 16 elements. Vector registers are assigned here, since avo's allocator
// reaches for those that only AVX-512 has.

// registers are the vectors of data, one that is free, and a mask for each swap.
type registers struct {
	data  []reg.VecPhysical
	spare reg.VecPhysical
	masks []reg.VecPhysical
}

func splitAVX2(k kernel) {
	TEXT("split"+k.suffix, NOSPLIT, "func(dst, src *byte, stride, n int)")
	src, stride, n := Load(Param("src"), GP64()), Load(Param("stride"), GP64()), Load(Param("n"), GP64())
	planes := []reg.Register{Load(Param("dst"), GP64())}
	for j := 1; j < k.vectors; j++ {
		planes = append(planes, GP64())
		LEAQ(Mem{Base: planes[j-1], Index: stride, Scale: 1}, planes[j])
	}
	r := prepare(k)
	loop(n, func(done reg.Register) {
		for j, v := range r.data {
			VMOVDQU(Mem{Base: src, Disp: 16 * j}, v.AsX())
			VINSERTI128(U8(1), Mem{Base: src, Disp: 16 * (k.vectors + j)}, v, v)
		}
		r.zip(4)
		r.transposeBits()
		for j, v := range r.data {
			VMOVDQU(v, Mem{Base: planes[j], Index: done, Scale: 1})
		}
		ADDQ(U32(32*k.vectors), src)
	})
}

func joinAVX2(k kernel) {
	TEXT("join"+k.suffix, NOSPLIT, "func(dst *byte, src *[8]*byte, n int)")
	dst, src, n := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), Load(Param("n"), GP64())
	planes := make([]reg.Register, k.vectors)
	for j := range planes {
		planes[j] = GP64()
		MOVQ(Mem{Base: src, Disp: 8 * j}, planes[j])
	}
	r := prepare(k)
	loop(n, func(done reg.Register) {
		for j, v := range r.data {
			VMOVDQU(Mem{Base: planes[j], Index: done, Scale: 1}, v)
		}
		r.transposeBits()
		r.zip(bits.TrailingZeros(uint(k.vectors)))
		for half, choice := range []U8{0x20, 0x31} {
			for j := 0; j < k.vectors; j += 2 {
				VPERM2I128(choice, r.data[j+1], r.data[j], r.spare)
				VMOVDQU(r.spare, Mem{Base: dst, Disp: 16 * (half*k.vectors + j)})
			}
		}
		ADDQ(U32(32*k.vectors), dst)
	})
}

// loop emits body for every 32 of n bytes, and the return.
func loop(n reg.Register, body func(done reg.Register)) {
	done := GP64()
	XORQ(done, done)
	Label("loop")
	body(done)
	ADDQ(U8(32), done)
	CMPQ(done, n)
	JB(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func prepare(k kernel) *registers {
	data := []reg.VecPhysical{reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7}
	r := &registers{data: data[:k.vectors], spare: reg.Y8}
	if k.bits {
		r.masks = []reg.VecPhysical{reg.Y9, reg.Y10, reg.Y11}
	}
	for i, mask := range r.masks {
		scalar := GP32()
		MOVL(U32(swaps[i].mask), scalar)
		VMOVD(scalar, mask.AsX())
		VPBROADCASTB(mask.AsX(), mask)
	}
	return r
}

func (r *registers) zip(rounds int) {
	half := len(r.data) / 2
	for range rounds {
		var next []reg.VecPhysical
		for j, first := range r.data[:half] {
			second := r.data[half+j]
			VPUNPCKLBW(second, first, r.spare)
			VPUNPCKHBW(second, first, second)
			next = append(next, r.spare, second)
			r.spare = first
		}
		r.data = next
	}
}

func (r *registers) transposeBits() {
	for i, mask := range r.masks {
		distance := swaps[i].distance
		for k, low := range r.data {
			if k&distance != 0 {
				continue
			}
			high, differ := r.data[k+distance], r.spare
			VPSRLW(U8(distance), low, differ)
			VPXOR(high, differ, differ)
			VPAND(mask, differ, differ)
			VPXOR(differ, high, high)
			VPSLLW(U8(distance), differ, differ)
			VPXOR(differ, low, low)
		}
	}
}
