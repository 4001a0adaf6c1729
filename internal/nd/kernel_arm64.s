//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Every kernel has the destination in R0, the source in R1, the plane in R2, and its loops in R3 to R8.
#define OUTER_COUNT R3
#define OUTER_DST R4
#define OUTER_SRC R5
#define INNER_COUNT R6
#define INNER_DST R7
#define INNER_SRC R8
#define DST_AHEAD R9

#define LOOPS \
	MOVD (plane_outer+step_count)(R2), OUTER_COUNT; \
	MOVD (plane_outer+step_dst)(R2), OUTER_DST;     \
	MOVD (plane_outer+step_src)(R2), OUTER_SRC;     \
	MOVD (plane_inner+step_count)(R2), INNER_COUNT; \
	MOVD (plane_inner+step_dst)(R2), INNER_DST;     \
	MOVD (plane_inner+step_src)(R2), INNER_SRC;     \
	MOVD plane_dstAhead(R2), DST_AHEAD

#define PREFETCH(at, ahead, purpose) \
	ADD  ahead, at, R20; \
	PRFM (R20), purpose

// func copyItemsVector(dst, src *byte, p *plane)
TEXT ·copyItemsVector(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD p+16(FP), R2
	LOOPS
	MOVD plane_srcAhead(R2), R10
	MOVD plane_width(R2), R11

row:
	MOVD R0, R12
	MOVD R1, R13
	MOVD INNER_COUNT, R14

item:
	MOVD R12, R15
	MOVD R13, R16
	MOVD R11, R17 // the bytes that are left

line:
	PREFETCH(R15, DST_AHEAD, PSTL2KEEP)
	PREFETCH(R16, R10, PLDL2KEEP)
	CMP    $64, R17
	BLE    rest
	VLD1.P 64(R16), [V0.B16, V1.B16, V2.B16, V3.B16]
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R15)
	SUB    $64, R17
	B      line

piece:
	VLD1.P 16(R16), [V0.B16]
	VST1.P [V0.B16], 16(R15)

rest:
	SUBS $16, R17
	BGT  piece

	// The last move may overlap the one before.
	ADD  R17, R15
	ADD  R17, R16
	VLD1 (R16), [V0.B16]
	VST1 [V0.B16], (R15)
	ADD  INNER_DST, R12
	ADD  INNER_SRC, R13
	SUBS $1, R14
	BNE  item

	ADD  OUTER_DST, R0
	ADD  OUTER_SRC, R1
	SUBS $1, OUTER_COUNT
	BNE  row
	RET

// func gatherVector(dst, src *byte, p *plane, how *pattern)
TEXT ·gatherVector(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD p+16(FP), R2
	MOVD how+24(FP), R10
	LOOPS
	MOVD pattern_stride(R10), R11
	MUL  INNER_DST, INNER_COUNT, R12
	SUB  $16, R12                    // where the last lane of a row starts

row:
	MOVD ZR, R13

lane: // the last may overlap the one before
	CMP  R12, R13
	CSEL GT, R12, R13, R13
	MADD R11, R1, R13, R14
	MOVD pattern_count(R10), R15
	ADD  $pattern_loads, R10, R16

pick: // a load is its offset, and then its picks
	MOVD.P 8(R16), R17
	VLD1.P 16(R16), [V2.B16]
	ADD    R14, R17
	VLD1   (R17), [V1.B16]
	VTBX   V2.B16, [V1.B16], V0.B16
	SUBS   $1, R15
	BNE    pick

	ADD  R13, R0, R14
	PREFETCH(R14, DST_AHEAD, PSTL2KEEP)
	VST1 [V0.B16], (R14)
	CMP  R12, R13
	ADD  $16, R13
	BNE  lane

	ADD  OUTER_DST, R0
	ADD  OUTER_SRC, R1
	SUBS $1, OUTER_COUNT
	BNE  row
	RET

// A transposition goes block by block. With n items to a lane, a block is a lane from each of n rows.
// Zipping each register of the first half with its fellow in the second, log2(n) times, transposes it.

// LOAD takes the next row at R12, and STORE writes the next at R13.
#define LOAD(v) VLD1.P (R12)(INNER_SRC), [v.B16]
#define STORE(v) PREFETCH(R13, DST_AHEAD, PSTL2KEEP); VST1.P [v.B16], (R13)(OUTER_DST)

#define ZIP(items, a, b, first, second) \
	VZIP1 b.items, a.items, first.items; \
	VZIP2 b.items, a.items, second.items

#define ZIP8(a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7) \
	ZIP(H8, a0, a4, b0, b1); ZIP(H8, a1, a5, b2, b3); ZIP(H8, a2, a6, b4, b5); ZIP(H8, a3, a7, b6, b7)

// WORDS transposes the 2-byte items of eight registers, and stores them.
#define WORDS(a0, a1, a2, a3, a4, a5, a6, a7) \
	ZIP8(a0, a1, a2, a3, a4, a5, a6, a7, V16, V17, V18, V19, V20, V21, V22, V23); \
	ZIP8(V16, V17, V18, V19, V20, V21, V22, V23, a0, a1, a2, a3, a4, a5, a6, a7); \
	ZIP8(a0, a1, a2, a3, a4, a5, a6, a7, V16, V17, V18, V19, V20, V21, V22, V23); \
	STORE(V16); STORE(V17); STORE(V18); STORE(V19); STORE(V20); STORE(V21); STORE(V22); STORE(V23)

// PAIR makes rows of 2-byte items from the low and the high halves of two rows of bytes.
#define PAIR(low, high) LOAD(V16); LOAD(V17); ZIP(B16, V16, V17, low, high)

// BEGIN and END are the loops around a block of items of 2^shift bytes. R10 counts the
// destination's rows, and R11 the items in one. The last block each way may overlap the one before.
#define BEGIN(shift) \
	MOVD dst+0(FP), R0;                 \
	MOVD src+8(FP), R1;                 \
	MOVD p+16(FP), R2;                  \
	LOOPS;                              \
	SUB  $(16>>shift), OUTER_COUNT;     \
	SUB  $(16>>shift), INNER_COUNT;     \
	MOVD ZR, R10;                       \
strip:                                  \
	CMP  OUTER_COUNT, R10;              \
	CSEL GT, OUTER_COUNT, R10, R10;     \
	MOVD ZR, R11;                       \
block:                                  \
	CMP  INNER_COUNT, R11;              \
	CSEL GT, INNER_COUNT, R11, R11;     \
	MADD INNER_SRC, R1, R11, R12;       \
	ADD  R10<<shift, R12;               \
	MADD OUTER_DST, R0, R10, R13;       \
	ADD  R11<<shift, R13

#define END(shift) \
	CMP INNER_COUNT, R11;  \
	ADD $(16>>shift), R11; \
	BNE block;             \
	CMP OUTER_COUNT, R10;  \
	ADD $(16>>shift), R10; \
	BNE strip;             \
	RET

// func transpose1(dst, src *byte, p *plane)
TEXT ·transpose1(SB), NOSPLIT, $0-24
	BEGIN(0)
	PAIR(V0, V8); PAIR(V1, V9); PAIR(V2, V10); PAIR(V3, V11)
	PAIR(V4, V12); PAIR(V5, V13); PAIR(V6, V14); PAIR(V7, V15)
	WORDS(V0, V1, V2, V3, V4, V5, V6, V7)
	WORDS(V8, V9, V10, V11, V12, V13, V14, V15)
	END(0)

// func transpose2(dst, src *byte, p *plane)
TEXT ·transpose2(SB), NOSPLIT, $0-24
	BEGIN(1)
	LOAD(V0); LOAD(V1); LOAD(V2); LOAD(V3); LOAD(V4); LOAD(V5); LOAD(V6); LOAD(V7)
	WORDS(V0, V1, V2, V3, V4, V5, V6, V7)
	END(1)

// func transpose4(dst, src *byte, p *plane)
TEXT ·transpose4(SB), NOSPLIT, $0-24
	BEGIN(2)
	LOAD(V0); LOAD(V1); LOAD(V2); LOAD(V3)
	ZIP(S4, V0, V2, V4, V5); ZIP(S4, V1, V3, V6, V7)
	ZIP(S4, V4, V6, V0, V1); ZIP(S4, V5, V7, V2, V3)
	STORE(V0); STORE(V1); STORE(V2); STORE(V3)
	END(2)

// func transpose8(dst, src *byte, p *plane)
TEXT ·transpose8(SB), NOSPLIT, $0-24
	BEGIN(3)
	LOAD(V0); LOAD(V1)
	ZIP(D2, V0, V1, V2, V3)
	STORE(V2); STORE(V3)
	END(3)
