//go:build !purego

#include "textflag.h"

// The bytes from 32 down to 1.
DATA weights<>+0(SB)/8, $0x191a1b1c1d1e1f20
DATA weights<>+8(SB)/8, $0x1112131415161718
DATA weights<>+16(SB)/8, $0x090a0b0c0d0e0f10
DATA weights<>+24(SB)/8, $0x0102030405060708
GLOBL weights<>(SB), RODATA|NOPTR, $32

// TOTAL adds up the eight lanes of a vector.
#define TOTAL(y, x, to) \
	VEXTRACTI128 $1, y, X0    \
	VPADDD       X0, x, x     \
	VPSHUFD      $0x4e, x, X0 \
	VPADDD       X0, x, x     \
	VPSHUFD      $0xb1, x, X0 \
	VPADDD       X0, x, x     \
	VMOVD        x, to

// func sumsVector(data []byte) (sum, weighted uint32)
TEXT ·sumsVector(SB), NOSPLIT, $0-32
	MOVQ     data_base+0(FP), SI
	MOVQ     data_len+8(FP), CX
	VPXOR    Y2, Y2, Y2           // the sum
	VPXOR    Y3, Y3, Y3           // the sum of what that was before each step
	VPXOR    Y4, Y4, Y4           // the sum by weights within a step
	VPXOR    Y5, Y5, Y5
	VMOVDQU  weights<>(SB), Y6
	VPCMPEQW Y7, Y7, Y7
	VPSRLW   $15, Y7, Y7          // ones

step:
	VMOVDQU    (SI), Y0
	VPADDD     Y2, Y3, Y3
	VPSADBW    Y5, Y0, Y1
	VPADDD     Y1, Y2, Y2
	VPMADDUBSW Y6, Y0, Y0
	VPMADDWD   Y7, Y0, Y0
	VPADDD     Y0, Y4, Y4
	ADDQ       $32, SI
	SUBQ       $32, CX
	JNE        step

	VPSLLD $5, Y3, Y3
	VPADDD Y3, Y4, Y4
	TOTAL(Y2, X2, AX)
	TOTAL(Y4, X4, BX)
	MOVL   AX, sum+24(FP)
	MOVL   BX, weighted+28(FP)
	VZEROUPPER
	RET
