//go:build !purego

#include "textflag.h"

// LOOP and NEXT enclose a step from the rows R8 to R11, which leaves its results in X0.
// AX counts the bytes that have been stored.
#define LOOP \
	MOVQ dst+0(FP), DI;  \
	MOVQ rows+8(FP), SI; \
	MOVQ n+16(FP), CX;   \
	MOVQ (SI), R8;       \
	MOVQ 8(SI), R9;      \
	MOVQ 16(SI), R10;    \
	MOVQ 24(SI), R11;    \
	XORQ AX, AX;         \
	PCALIGN $32;         \
loop:

#define NEXT VMOVDQU X0, (DI)(AX*1); ADDQ $16, AX; CMPQ AX, CX; JLT loop

#define BROADCAST(bits, y) MOVQ bits, AX; VMOVQ AX, X0; VPBROADCASTQ X0, y

// PAIRS adds the neighbors of a row into numbers of twice the width, by multiplying with the ones in Y5.
#define PAIRS(multiply, row, y) VPXOR (row)(AX*2), Y4, y; multiply y, Y5, y

// Y6 has the wide ones, and Y7 threes. An eighth rounds to even as (sum + 3 + (sum>>3)&1) >> 3.
#define INTEGERS(ones, wideOnes, multiply, add, shift, pack) \
	BROADCAST(flip+24(FP), Y4); \
	BROADCAST($ones, Y5);       \
	BROADCAST($wideOnes, Y6);   \
	BROADCAST($(3*wideOnes), Y7); \
	LOOP;                       \
	PAIRS(multiply, R8, Y0);    \
	PAIRS(multiply, R9, Y1);    \
	PAIRS(multiply, R10, Y2);   \
	PAIRS(multiply, R11, Y3);   \
	add   Y1, Y0, Y0;           \
	add   Y3, Y2, Y2;           \
	add   Y2, Y0, Y0;           \
	shift $3, Y0, Y1;           \
	VPAND Y6, Y1, Y1;           \
	add   Y7, Y0, Y0;           \
	add   Y1, Y0, Y0;           \
	shift $3, Y0, Y0;           \
	VEXTRACTI128 $1, Y0, X1;    \
	pack  X1, X0, X0;           \
	VPXOR X4, X0, X0;           \
	NEXT;                       \
	VZEROUPPER;                 \
	RET

// COLUMNS adds four float32 of each row as float64, in the order of sum.
#define COLUMNS(offset, y) \
	VCVTPS2PD offset(R8)(AX*2), y;   \
	VCVTPS2PD offset(R9)(AX*2), Y2;  \
	VCVTPS2PD offset(R10)(AX*2), Y3; \
	VCVTPS2PD offset(R11)(AX*2), Y4; \
	VADDPD    Y3, y, y;              \
	VADDPD    Y4, Y2, Y2;            \
	VADDPD    Y2, y, y

TEXT ·mean8(SB), NOSPLIT, $0-32
	INTEGERS(0x0101010101010101, 0x0001000100010001, VPMADDUBSW, VPADDW, VPSRAW, VPACKSSWB)

TEXT ·mean16(SB), NOSPLIT, $0-32
	INTEGERS(0x0001000100010001, 0x0000000100000001, VPMADDWD, VPADDD, VPSRAD, VPACKSSDW)

// X6 collects the NaNs.
TEXT ·meanFloat32(SB), NOSPLIT, $0-25
	BROADCAST($0x3fc0000000000000, Y5) // an eighth
	VPXOR      X6, X6, X6
	LOOP
	COLUMNS(0, Y0)
	COLUMNS(16, Y1)
	VHADDPD    Y1, Y0, Y0
	VMULPD     Y5, Y0, Y0
	VCVTPD2PSY Y0, X0
	VPSHUFD    $0xd8, X0, X0 // the horizontal addition has swapped the middle two
	VCMPPS     $3, X0, X0, X1
	VPOR       X1, X6, X6
	NEXT
	VPTEST     X6, X6
	SETNE      nan+24(FP)
	VZEROUPPER
	RET
