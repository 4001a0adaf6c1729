//go:build !purego

#include "textflag.h"

// func copyRowsAhead(dst, src *byte, dstStride, srcStride, rows, width, dstAhead, srcAhead int64)
TEXT ·copyRowsAhead(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ dstStride+16(FP), R8
	MOVQ srcStride+24(FP), R9
	MOVQ rows+32(FP), CX
	MOVQ width+40(FP), DX
	MOVQ dstAhead+48(FP), R10
	MOVQ srcAhead+56(FP), R11
	ADDQ DI, R10
	ADDQ SI, R11
	LEAQ -64(DX), R12 // where the last 64 bytes of a row start
	SUBQ $16, DX      // and the last 16

row:
	XORQ AX, AX
	JMP  more

line:
	PREFETCHT1 (R10)(AX*1)
	PREFETCHT1 (R11)(AX*1)
	MOVUPS     (SI)(AX*1), X0
	MOVUPS     16(SI)(AX*1), X1
	MOVUPS     32(SI)(AX*1), X2
	MOVUPS     48(SI)(AX*1), X3
	MOVUPS     X0, (DI)(AX*1)
	MOVUPS     X1, 16(DI)(AX*1)
	MOVUPS     X2, 32(DI)(AX*1)
	MOVUPS     X3, 48(DI)(AX*1)
	ADDQ       $64, AX

more:
	CMPQ AX, R12
	JLT  line

	// At most 64 bytes are left. The last move may overlap the one before.
	PREFETCHT1 (R10)(AX*1)
	PREFETCHT1 (R11)(AX*1)
	JMP        rest

piece:
	MOVUPS (SI)(AX*1), X0
	MOVUPS X0, (DI)(AX*1)
	ADDQ   $16, AX

rest:
	CMPQ   AX, DX
	JLT    piece
	MOVUPS (SI)(DX*1), X0
	MOVUPS X0, (DI)(DX*1)

	ADDQ R8, DI
	ADDQ R8, R10
	ADDQ R9, SI
	ADDQ R9, R11
	DECQ CX
	JNZ  row
	RET
