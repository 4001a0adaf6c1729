//go:build !purego

#include "textflag.h"

// Each kernel takes one whole batch of 256.

// SPLAT32 and SPLAT64 fill a vector with a constant, through AX.
#define SPLAT32(value, x, y) MOVL $(value), AX; VMOVD AX, x; VPBROADCASTD x, y
#define SPLAT64(value, x, y) MOVQ $(value), AX; VMOVQ AX, x; VPBROADCASTQ x, y

// SUMS32 sets each of the eight numbers in sums to the sum of those of v up to it.
#define SUMS32(v, sums, tmp) \
	VPSLLDQ    $4, v, tmp;           \
	VPADDD     v, tmp, sums;         \
	VPSLLDQ    $8, sums, tmp;        \
	VPADDD     tmp, sums, sums;      \
	VPSHUFD    $0xff, sums, tmp;     \
	VPERM2I128 $0x08, tmp, tmp, tmp; \
	VPADDD     tmp, sums, sums

// SYMBOL takes one lane to its next state. BX holds the next bits, and the low six bits of CX
// count them. The instructions ignore the fields of a state that lie above its cost.
#define SYMBOL(lane, place) \
	MOVQ    (R8)(lane*8), AX;    \
	MOVWLZX 2(R8)(lane*8), lane; \
	BZHIQ   AX, BX, DX;          \
	SHRXQ   AX, BX, BX;          \
	SUBL    AX, CX;              \
	ADDL    DX, lane;            \
	MOVQ    AX, place(DI)

// REFILL brings BX to at least 56 bits, which four symbols cannot pass. Where it loads from
// was settled by the refill before, so the load does not wait for the symbols between them.
#define REFILL \
	SHLXQ CX, (SI), AX; \
	ANDNL R13, CX, DX;  \
	ORQ   AX, BX;       \
	SHRL  $3, DX;       \
	ORL   R13, CX;      \
	ADDQ  DX, SI

// func symbolsKernel(dst *[batchSize]state, w *window, at uint, states *[1 << maxTableLog]state, current *[lanes]uint64) uint
TEXT ·symbolsKernel(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ w+8(FP), SI
	MOVQ states+24(FP), R8
	MOVQ current+32(FP), AX
	MOVQ (AX), R9
	MOVQ 8(AX), R10
	MOVQ 16(AX), R11
	MOVQ 24(AX), R12
	MOVL $56, R13
	LEAQ 2048(DI), R14

	// Start with what is left of the first byte.
	MOVQ    at+16(FP), AX
	MOVBLZX (SI), BX
	INCQ    SI
	SHRXQ   AX, BX, BX
	MOVL    $8, CX
	SUBL    AX, CX

	PCALIGN $32

loop:
	REFILL
	SYMBOL(R9, 0)
	SYMBOL(R10, 8)
	SYMBOL(R11, 16)
	SYMBOL(R12, 24)
	REFILL
	SYMBOL(R9, 32)
	SYMBOL(R10, 40)
	SYMBOL(R11, 48)
	SYMBOL(R12, 56)
	ADDQ $64, DI
	CMPQ DI, R14
	JB   loop

	MOVQ current+32(FP), AX
	MOVQ R9, (AX)
	MOVQ R10, 8(AX)
	MOVQ R11, 16(AX)
	MOVQ R12, 24(AX)
	SUBQ w+8(FP), SI
	SHLQ $3, SI
	ANDL $63, CX
	SUBQ CX, SI
	MOVQ SI, ret+40(FP)
	RET

// func narrowKernel(dst *[batchSize]uint32, symbols *[batchSize]state, w *window, at uint) uint
//
// Eight offsets start within eight words of 32 bits, so a permutation fetches the word in
// which each starts, and another the word after it.
TEXT ·narrowKernel(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ symbols+8(FP), BX
	MOVQ w+16(FP), SI
	SPLAT32(7, X8, Y8)
	SPLAT32(31, X9, Y9)
	SPLAT32(32, X10, Y10)
	SPLAT32(255, X11, Y11)
	VPCMPEQD     Y12, Y12, Y12
	MOVQ         at+24(FP), AX
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7        // the place of the next offset
	XORL         CX, CX

	PCALIGN $32

loop:
	VMOVDQU     (BX)(CX*2), X0
	VMOVDQU     16(BX)(CX*2), X1
	VINSERTI128 $1, 32(BX)(CX*2), Y0, Y0
	VINSERTI128 $1, 48(BX)(CX*2), Y1, Y1
	VSHUFPS     $0xdd, Y1, Y0, Y6        // lower bounds
	VSHUFPS     $0x88, Y1, Y0, Y0
	VPSRLD      $8, Y0, Y0
	VPAND       Y11, Y0, Y0              // widths
	SUMS32(Y0, Y1, Y2)

	VMOVD  X7, AX
	SHRL   $5, AX
	VPAND  Y9, Y7, Y2
	VPSUBD Y0, Y2, Y2
	VPADDD Y1, Y2, Y2 // places, from word AX on
	VPERMD Y1, Y8, Y1
	VPADDD Y1, Y7, Y7

	VPSRLD  $5, Y2, Y3
	VPAND   Y9, Y2, Y2
	VPERMD  (SI)(AX*4), Y3, Y4
	VPERMD  4(SI)(AX*4), Y3, Y5
	VPSRLVD Y2, Y4, Y4
	VPSUBD  Y2, Y10, Y2
	VPSLLVD Y2, Y5, Y5
	VPOR    Y5, Y4, Y4
	VPSLLVD Y0, Y12, Y0
	VPANDN  Y4, Y0, Y4
	VPADDD  Y6, Y4, Y4
	VMOVDQU Y4, (DI)(CX*1)
	ADDL    $32, CX
	CMPL    CX, $1024
	JB      loop

	VMOVD X7, AX
	MOVQ  AX, ret+32(FP)
	VZEROUPPER
	RET

// WIDE sets one latent from the offset at bit DX. A word has only 57 bits from there on, so
// for a longer offset it jumps to LONG, which comes back.
#define WIDE(place, long, back) \
	MOVBLZX (place+1)(BX)(CX*1), R9;  \
	MOVL    (place+4)(BX)(CX*1), R10; \
	SHRXL   R12, DX, R11;             \
	ANDNL   DX, R13, R14;             \
	SHRXQ   R14, (SI)(R11*1), AX;     \
	CMPL    R9, $57;                  \
	JA      long;                     \
back:                                 \
	BZHIQ   R9, AX, AX;               \
	ADDQ    (R8)(R10*8), AX;          \
	ADDL    R9, DX;                   \
	MOVQ    AX, place(DI)(CX*1)

#define LONG(long, back) \
long:                            \
	SHRXQ R14, 1(SI)(R11*1), R11; \
	SHLQ  $8, R11;                \
	ORQ   R11, AX;                \
	JMP   back

// func wideKernel(dst *[batchSize]uint64, symbols *[batchSize]state, lowers *uint64, w *window, at uint) uint
TEXT ·wideKernel(SB), NOSPLIT, $0-48
	MOVQ dst+0(FP), DI
	MOVQ symbols+8(FP), BX
	MOVQ lowers+16(FP), R8
	MOVQ w+24(FP), SI
	MOVQ at+32(FP), DX
	MOVL $3, R12
	MOVL $~7, R13
	XORL CX, CX

	PCALIGN $32

loop:
	WIDE(0, long0, back0)
	WIDE(8, long1, back1)
	ADDL $16, CX
	CMPL CX, $2048
	JB   loop
	MOVQ DX, ret+40(FP)
	RET

	LONG(long0, back0)
	LONG(long1, back1)

// func accumulate32(batch *[batchSize]uint32, start uint32) uint32
TEXT ·accumulate32(SB), NOSPLIT, $0-20
	MOVQ batch+0(FP), DI
	SPLAT32(7, X8, Y8)
	MOVL         start+8(FP), AX
	VMOVD        AX, X7
	VPBROADCASTD X7, Y7
	LEAQ         1024(DI), CX

loop:
	VMOVDQU (DI), Y0
	SUMS32(Y0, Y1, Y2)
	VPSUBD  Y0, Y1, Y0
	VPERMD  Y1, Y8, Y1
	VPADDD  Y7, Y0, Y0
	VPADDD  Y1, Y7, Y7
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	CMPQ    DI, CX
	JB      loop

	VMOVD X7, AX
	MOVL  AX, ret+16(FP)
	VZEROUPPER
	RET

// func accumulate64(batch *[batchSize]uint64, start uint64) uint64
TEXT ·accumulate64(SB), NOSPLIT, $0-24
	MOVQ         batch+0(FP), DI
	VPBROADCASTQ start+8(FP), Y7
	LEAQ         2048(DI), CX

loop:
	VMOVDQU    (DI), Y0
	VPSLLDQ    $8, Y0, Y1
	VPADDQ     Y0, Y1, Y1
	VPSHUFD    $0xee, Y1, Y2
	VPERM2I128 $0x08, Y2, Y2, Y2
	VPADDQ     Y2, Y1, Y1
	VPSUBQ     Y0, Y1, Y0
	VPERMQ     $0xff, Y1, Y1
	VPADDQ     Y7, Y0, Y0
	VPADDQ     Y1, Y7, Y7
	VMOVDQU    Y0, (DI)
	ADDQ       $32, DI
	CMPQ       DI, CX
	JB         loop

	VMOVQ X7, ret+16(FP)
	VZEROUPPER
	RET

// func joinMultiples32(dst, multiples, remainders *[batchSize]uint32, base uint32)
TEXT ·joinMultiples32(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         multiples+8(FP), SI
	MOVQ         remainders+16(FP), BX
	MOVL         base+24(FP), AX
	VMOVD        AX, X8
	VPBROADCASTD X8, Y8
	XORL         CX, CX

loop:
	VPMULLD (SI)(CX*1), Y8, Y0
	VPADDD  (BX)(CX*1), Y0, Y0
	VMOVDQU Y0, (DI)(CX*1)
	ADDL    $32, CX
	CMPL    CX, $1024
	JB      loop
	VZEROUPPER
	RET

// func joinBits32(dst, high, low *[batchSize]uint32, lowBits uint)
TEXT ·joinBits32(SB), NOSPLIT, $0-32
	MOVQ     dst+0(FP), DI
	MOVQ     high+8(FP), SI
	MOVQ     low+16(FP), BX
	VMOVQ    lowBits+24(FP), X8
	SPLAT32(1, X9, Y9)
	VPSLLD   X8, Y9, Y9
	VPCMPEQD Y10, Y10, Y10
	XORL     CX, CX

loop:
	VMOVDQU  (SI)(CX*1), Y0
	VPSLLD   X8, Y0, Y0
	VPCMPGTD Y10, Y0, Y1        // set for a negative number, whose latent lacks the top bit
	VPXOR    (BX)(CX*1), Y1, Y2
	VPAND    Y9, Y1, Y1
	VPADDD   Y2, Y0, Y0
	VPADDD   Y1, Y0, Y0
	VMOVDQU  Y0, (DI)(CX*1)
	ADDL     $32, CX
	CMPL     CX, $1024
	JB       loop
	VZEROUPPER
	RET

// func multiply32(dst, multiples, distances *[batchSize]uint32, base uint32)
TEXT ·multiply32(SB), NOSPLIT, $0-28
	MOVQ dst+0(FP), DI
	MOVQ multiples+8(FP), SI
	MOVQ distances+16(FP), BX
	SPLAT32(0x80000000, X8, Y8)
	SPLAT32(1<<24, X9, Y9)
	MOVL         base+24(FP), AX
	VMOVD        AX, X10
	VPBROADCASTD X10, Y10
	XORL         CX, CX

loop:
	VPXOR     (SI)(CX*1), Y8, Y0
	VPSRAD    $31, Y0, Y1
	VPXOR     Y0, Y1, Y1         // counts
	VPAND     Y8, Y0, Y0         // signs
	VPMINSD   Y9, Y1, Y2
	VPSUBD    Y2, Y1, Y1         // what goes through the bits
	VCVTDQ2PS Y2, Y2
	VPADDD    Y2, Y1, Y1
	VPXOR     Y0, Y1, Y1
	VMULPS    Y10, Y1, Y1
	VPSRAD    $31, Y1, Y2
	VPSRLD    $1, Y2, Y2
	VPXOR     Y2, Y1, Y1
	VPADDD    (BX)(CX*1), Y1, Y1
	VMOVDQU   Y1, (DI)(CX*1)
	ADDL      $32, CX
	CMPL      CX, $1024
	JB        loop
	VZEROUPPER
	RET

// func multiply64(dst, multiples, distances *[batchSize]uint64, base uint64)
//
// AVX2 converts no integers of 64 bits. But a count below 2^52 is the fraction of the float
// 2^52 + count, and from there on the floats are the whole numbers.
TEXT ·multiply64(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ multiples+8(FP), SI
	MOVQ distances+16(FP), BX
	SPLAT64(0x8000000000000000, X8, Y8)
	SPLAT64(1<<52, X9, Y9)
	SPLAT64(0x4330000000000000, X11, Y11) // 2^52
	VPBROADCASTQ base+24(FP), Y10
	VPXOR        Y12, Y12, Y12
	XORL         CX, CX

loop:
	VPXOR     (SI)(CX*1), Y8, Y0
	VPCMPGTQ  Y0, Y12, Y1
	VPXOR     Y0, Y1, Y1         // counts
	VPAND     Y8, Y0, Y0         // signs
	VPSUBQ    Y9, Y1, Y2         // negative for the small counts
	VPADDQ    Y11, Y2, Y3
	VPOR      Y11, Y1, Y1
	VSUBPD    Y11, Y1, Y1
	VBLENDVPD Y2, Y1, Y3, Y1
	VPXOR     Y0, Y1, Y1
	VMULPD    Y10, Y1, Y1
	VPCMPGTQ  Y1, Y12, Y2
	VPSRLQ    $1, Y2, Y2
	VPXOR     Y2, Y1, Y1
	VPADDQ    (BX)(CX*1), Y1, Y1
	VMOVDQU   Y1, (DI)(CX*1)
	ADDL      $32, CX
	CMPL      CX, $2048
	JB        loop
	VZEROUPPER
	RET

// NUMBERS writes the numbers of the latents in Y0. Y1 is set where their top bit is.
#define NUMBERS \
	VPANDN  Y9, Y1, Y1; \
	VPXOR   Y8, Y0, Y0; \
	VPXOR   Y1, Y0, Y0; \
	VMOVDQU Y0, (DI)(CX*1)

// func store16(dst *[2 * batchSize]byte, batch *[batchSize]uint32, always, negative uint64)
TEXT ·store16(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ batch+8(FP), SI
	SPLAT32(0xffff, X10, Y10)
	VMOVQ        always+16(FP), X8
	VMOVQ        negative+24(FP), X9
	VPBROADCASTW X8, Y8
	VPBROADCASTW X9, Y9
	XORL         CX, CX

loop:
	VPAND     (SI)(CX*2), Y10, Y0
	VPAND     32(SI)(CX*2), Y10, Y1
	VPACKUSDW Y1, Y0, Y0
	VPERMQ    $0xd8, Y0, Y0
	VPSRAW    $15, Y0, Y1
	NUMBERS
	ADDL      $32, CX
	CMPL      CX, $512
	JB        loop
	VZEROUPPER
	RET

// func store32(dst *[4 * batchSize]byte, batch *[batchSize]uint32, always, negative uint64)
TEXT ·store32(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         batch+8(FP), SI
	VMOVQ        always+16(FP), X8
	VMOVQ        negative+24(FP), X9
	VPBROADCASTD X8, Y8
	VPBROADCASTD X9, Y9
	XORL         CX, CX

loop:
	VMOVDQU (SI)(CX*1), Y0
	VPSRAD  $31, Y0, Y1
	NUMBERS
	ADDL    $32, CX
	CMPL    CX, $1024
	JB      loop
	VZEROUPPER
	RET

// func store64(dst *[8 * batchSize]byte, batch *[batchSize]uint64, always, negative uint64)
TEXT ·store64(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         batch+8(FP), SI
	VPBROADCASTQ always+16(FP), Y8
	VPBROADCASTQ negative+24(FP), Y9
	VPXOR        Y10, Y10, Y10
	XORL         CX, CX

loop:
	VMOVDQU  (SI)(CX*1), Y0
	VPCMPGTQ Y0, Y10, Y1
	NUMBERS
	ADDL     $32, CX
	CMPL     CX, $2048
	JB       loop
	VZEROUPPER
	RET
