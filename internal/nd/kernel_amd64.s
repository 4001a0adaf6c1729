//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// Every kernel has the destination in DI, the source in SI and the plane in BX.
#define OUTER(field) (plane_outer+field)(BX)
#define INNER(field) (plane_inner+field)(BX)

// func copyItemsVector(dst, src *byte, p *plane)
// It needs only SSE2, which every such processor has.
TEXT ·copyItemsVector(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ p+16(FP), BX
	MOVQ OUTER(step_count), R13
	MOVQ INNER(step_dst), R14
	MOVQ INNER(step_src), R15
	MOVQ plane_width(BX), DX
	LEAQ -64(DX), R12 // where the last 64 bytes of an item start
	SUBQ $16, DX      // and the last 16

row:
	MOVQ DI, R8
	MOVQ SI, R9
	MOVQ plane_dstAhead(BX), R10
	MOVQ plane_srcAhead(BX), R11
	MOVQ INNER(step_count), CX
	CMPQ DX, $0
	JNE  long

short: // an item is one move
	PREFETCHT1 (R8)(R10*1)
	PREFETCHT1 (R9)(R11*1)
	MOVUPS     (R9), X0
	MOVUPS     X0, (R8)
	ADDQ       R14, R8
	ADDQ       R15, R9
	DECQ       CX
	JNZ        short
	JMP        next

long:
	ADDQ R8, R10
	ADDQ R9, R11

item:
	XORQ AX, AX
	JMP  more

line:
	PREFETCHT1 (R10)(AX*1)
	PREFETCHT1 (R11)(AX*1)
	MOVUPS     (R9)(AX*1), X0
	MOVUPS     16(R9)(AX*1), X1
	MOVUPS     32(R9)(AX*1), X2
	MOVUPS     48(R9)(AX*1), X3
	MOVUPS     X0, (R8)(AX*1)
	MOVUPS     X1, 16(R8)(AX*1)
	MOVUPS     X2, 32(R8)(AX*1)
	MOVUPS     X3, 48(R8)(AX*1)
	ADDQ       $64, AX

more:
	CMPQ AX, R12
	JLT  line

	// At most 64 bytes are left, in one line of the cache or two. The last move may overlap the one before.
	PREFETCHT1 (R10)(AX*1)
	PREFETCHT1 (R11)(AX*1)
	PREFETCHT1 15(R10)(DX*1)
	PREFETCHT1 15(R11)(DX*1)
	JMP        rest

piece:
	MOVUPS (R9)(AX*1), X0
	MOVUPS X0, (R8)(AX*1)
	ADDQ   $16, AX

rest:
	CMPQ   AX, DX
	JLT    piece
	MOVUPS (R9)(DX*1), X0
	MOVUPS X0, (R8)(DX*1)
	ADDQ   R14, R8
	ADDQ   R15, R9
	ADDQ   R14, R10
	ADDQ   R15, R11
	DECQ   CX
	JNZ    item

next:
	ADDQ OUTER(step_dst), DI
	ADDQ OUTER(step_src), SI
	DECQ R13
	JNZ  row
	RET

// func gatherVector(dst, src *byte, p *plane, how *pattern)
TEXT ·gatherVector(SB), NOSPLIT, $0-32
	MOVQ   dst+0(FP), DI
	MOVQ   src+8(FP), SI
	MOVQ   p+16(FP), BX
	MOVQ   how+24(FP), R8
	MOVQ   OUTER(step_count), R13
	MOVQ   plane_dstAhead(BX), R14
	MOVQ   INNER(step_count), DX
	IMULQ  plane_width(BX), DX
	SUBQ   $16, DX                       // where the last lane of a row starts
	IMUL3Q $load__size, pattern_count(R8), R12
	LEAQ   pattern_loads(R8)(R12*1), R12 // the end of the loads

row:
	XORQ AX, AX

lane: // the last may overlap the one before
	CMPQ    AX, DX
	CMOVQGT DX, AX
	MOVQ    pattern_stride(R8), R9
	IMULQ   AX, R9
	ADDQ    SI, R9
	LEAQ    pattern_loads(R8), R10
	VPXOR   X0, X0, X0

pick:
	MOVQ    load_offset(R10), R11
	VMOVDQU (R9)(R11*1), X1
	VPSHUFB load_picks(R10), X1, X1
	VPOR    X1, X0, X0
	ADDQ    $load__size, R10
	CMPQ    R10, R12
	JNE     pick

	LEAQ       (DI)(AX*1), R9
	PREFETCHT1 (R9)(R14*1)
	VMOVDQU    X0, (R9)
	CMPQ       AX, DX
	LEAQ       16(AX), AX
	JNE        lane

	ADDQ OUTER(step_dst), DI
	ADDQ OUTER(step_src), SI
	DECQ R13
	JNZ  row
	RET

// A transposition goes block by block. With n items to a lane, a block is a lane from each
// of 2n rows of the source, and becomes 32 bytes in each of n rows of the destination. A
// register has a row of the first n in its low lane, and its fellow of the rest in the high one.
//
// Zipping each register of the first half with its fellow in the second, log2(n) times, transposes both lanes.

// LOAD takes the next row at R8, of which R10 is the stride and R12 n times that.
#define LOAD(x, y) \
	VMOVDQU     (R8), x;              \
	VINSERTI128 $1, (R8)(R12*1), y, y; \
	ADDQ        R10, R8

// STORE writes the next row at R9, of which R11 is the stride.
#define STORE(y) \
	PREFETCHT1 (R9)(R13*1); \
	VMOVDQU    y, (R9);     \
	ADDQ       R11, R9

#define ZIP(low, high, a, b, first, second) \
	low  b, a, first; \
	high b, a, second

#define ZIP8(a0, a1, a2, a3, a4, a5, a6, a7, b0, b1, b2, b3, b4, b5, b6, b7) \
	ZIP(VPUNPCKLWD, VPUNPCKHWD, a0, a4, b0, b1); \
	ZIP(VPUNPCKLWD, VPUNPCKHWD, a1, a5, b2, b3); \
	ZIP(VPUNPCKLWD, VPUNPCKHWD, a2, a6, b4, b5); \
	ZIP(VPUNPCKLWD, VPUNPCKHWD, a3, a7, b6, b7)

// WORDS transposes the 2-byte items of Y0 to Y7, and stores them.
#define WORDS \
	ZIP8(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15); \
	ZIP8(Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7); \
	ZIP8(Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8, Y9, Y10, Y11, Y12, Y13, Y14, Y15); \
	STORE(Y8); STORE(Y9); STORE(Y10); STORE(Y11); STORE(Y12); STORE(Y13); STORE(Y14); STORE(Y15)

// Sixteen rows of bytes would leave no register free. So they go in two halves, in which
// PAIR makes a row of 2-byte items from the low or high half of two rows.
#define PAIR(half, x, y) \
	LOAD(x, y); LOAD(X8, Y8); half Y8, y, y

#define BYTES(half) \
	PAIR(half, X0, Y0); PAIR(half, X1, Y1); PAIR(half, X2, Y2); PAIR(half, X3, Y3); \
	PAIR(half, X4, Y4); PAIR(half, X5, Y5); PAIR(half, X6, Y6); PAIR(half, X7, Y7); \
	WORDS

// BEGIN and END are the loops around a block. CX counts the destination's rows, and AX
// the items in one. The last block each way may overlap the one before.
#define BEGIN(size) \
	MOVQ    dst+0(FP), DI;           \
	MOVQ    src+8(FP), SI;           \
	MOVQ    p+16(FP), BX;            \
	MOVQ    INNER(step_src), R10;    \
	IMUL3Q  $(16/size), R10, R12;    \
	MOVQ    OUTER(step_dst), R11;    \
	MOVQ    plane_dstAhead(BX), R13; \
	MOVQ    OUTER(step_count), R14;  \
	SUBQ    $(16/size), R14;         \
	MOVQ    INNER(step_count), DX;   \
	SUBQ    $(32/size), DX;          \
	XORQ    CX, CX;                  \
strip:                               \
	CMPQ    CX, R14;                 \
	CMOVQGT R14, CX;                 \
	XORQ    AX, AX;                  \
block:                               \
	CMPQ    AX, DX;                  \
	CMOVQGT DX, AX;                  \
	MOVQ    AX, R8;                  \
	IMULQ   R10, R8;                 \
	ADDQ    SI, R8;                  \
	LEAQ    (R8)(CX*size), R8;       \
	MOVQ    CX, R9;                  \
	IMULQ   R11, R9;                 \
	ADDQ    DI, R9;                  \
	LEAQ    (R9)(AX*size), R9

#define END(size) \
	CMPQ AX, DX;            \
	LEAQ (32/size)(AX), AX; \
	JNE  block;             \
	CMPQ CX, R14;           \
	LEAQ (16/size)(CX), CX; \
	JNE  strip;             \
	VZEROUPPER;             \
	RET

// func transpose1(dst, src *byte, p *plane)
TEXT ·transpose1(SB), NOSPLIT, $0-24
	BEGIN(1)
	BYTES(VPUNPCKLBW)
	SUBQ R12, R8
	BYTES(VPUNPCKHBW)
	END(1)

// func transpose2(dst, src *byte, p *plane)
TEXT ·transpose2(SB), NOSPLIT, $0-24
	BEGIN(2)
	LOAD(X0, Y0); LOAD(X1, Y1); LOAD(X2, Y2); LOAD(X3, Y3)
	LOAD(X4, Y4); LOAD(X5, Y5); LOAD(X6, Y6); LOAD(X7, Y7)
	WORDS
	END(2)

// func transpose4(dst, src *byte, p *plane)
TEXT ·transpose4(SB), NOSPLIT, $0-24
	BEGIN(4)
	LOAD(X0, Y0); LOAD(X1, Y1); LOAD(X2, Y2); LOAD(X3, Y3)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y0, Y2, Y4, Y5)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y1, Y3, Y6, Y7)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y4, Y6, Y0, Y1)
	ZIP(VPUNPCKLDQ, VPUNPCKHDQ, Y5, Y7, Y2, Y3)
	STORE(Y0); STORE(Y1); STORE(Y2); STORE(Y3)
	END(4)

// func transpose8(dst, src *byte, p *plane)
TEXT ·transpose8(SB), NOSPLIT, $0-24
	BEGIN(8)
	LOAD(X0, Y0); LOAD(X1, Y1)
	ZIP(VPUNPCKLQDQ, VPUNPCKHQDQ, Y0, Y1, Y2, Y3)
	STORE(Y2); STORE(Y3)
	END(8)
