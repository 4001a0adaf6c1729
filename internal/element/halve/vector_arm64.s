//go:build !purego

#include "textflag.h"

// Go's assembler lacks these instructions, so they are given by their encodings, with
// the numbers of the registers: the sources first, as elsewhere.
#define UNARY(code, n, d) WORD $((code)|(n)<<5|(d))
#define BINARY(code, m, n, d) WORD $((code)|(m)<<16|(n)<<5|(d))

// These add neighbors into integers of twice the width, the second to what is there.
#define SADDLP 0x4e202800
#define SADALP 0x4e206800
#define FROM8 0
#define FROM16 0x00400000

#define FADD64 0x4e60d400
#define FADDP64 0x6e60d400
#define FMUL64 0x6e60dc00
#define FCMEQ32 0x4e20e400

// These widen the lower half of a register, or narrow into it. UPPER takes the other half.
#define FCVTL 0x0e617800
#define FCVTN 0x0e616800
#define UPPER 0x40000000

// LOOP and NEXT enclose a step from the rows R4 to R7, which leaves its results in V0.
// The rows are in V0 and V1, V2 and V3, and so on.
#define LOOP \
	MOVD   dst+0(FP), R0;            \
	MOVD   rows+8(FP), R1;           \
	MOVD   n+16(FP), R2;             \
	LDP    (R1), (R4, R5);           \
	LDP    16(R1), (R6, R7);         \
loop:                                \
	VLD1.P 32(R4), [V0.B16, V1.B16]; \
	VLD1.P 32(R5), [V2.B16, V3.B16]; \
	VLD1.P 32(R6), [V4.B16, V5.B16]; \
	VLD1.P 32(R7), [V6.B16, V7.B16]

#define NEXT VST1.P [V0.B16], 16(R0); SUBS $16, R2; BGT loop

#define FLIP(a, b) VEOR V16.B16, a.B16, a.B16; VEOR V16.B16, b.B16, b.B16
#define PAIRS(code, a, b) UNARY(code, a, 0); UNARY(code, b, 1)

// An eighth rounds to even as (sum + 3 + (sum>>3)&1) >> 3. V17 has ones, and V18 threes.
#define EIGHTH(v, wide) \
	VUSHR $3, v.wide, V2.wide;      \
	VAND  V17.B16, V2.B16, V2.B16;  \
	VADD  V18.wide, v.wide, v.wide; \
	VADD  V2.wide, v.wide, v.wide;  \
	VUSHR $3, v.wide, v.wide

#define INTEGERS(from, narrow, wide) \
	MOVD  flip+24(FP), R3;                 \
	VDUP  R3, V16.D2;                      \
	MOVD  $1, R3;                          \
	VDUP  R3, V17.wide;                    \
	MOVD  $3, R3;                          \
	VDUP  R3, V18.wide;                    \
	LOOP;                                  \
	FLIP(V0, V1); PAIRS(SADDLP|from, 0, 1); \
	FLIP(V2, V3); PAIRS(SADALP|from, 2, 3); \
	FLIP(V4, V5); PAIRS(SADALP|from, 4, 5); \
	FLIP(V6, V7); PAIRS(SADALP|from, 6, 7); \
	EIGHTH(V0, wide);                      \
	EIGHTH(V1, wide);                      \
	VUZP1 V1.narrow, V0.narrow, V0.narrow; \
	VEOR  V16.B16, V0.B16, V0.B16;         \
	NEXT;                                  \
	RET

// COLUMNS adds two float32 of each row as float64, in the order of sum.
#define COLUMNS(widen, first, d) \
	UNARY(widen, first, d);     \
	UNARY(widen, first+2, 20);  \
	UNARY(widen, first+4, 21);  \
	UNARY(widen, first+6, 22);  \
	BINARY(FADD64, 21, d, d);   \
	BINARY(FADD64, 22, 20, 20); \
	BINARY(FADD64, 20, d, d)

// MEANS makes two, of the first or the second register of each row.
#define MEANS(first, d) \
	COLUMNS(FCVTL, first, d);        \
	COLUMNS(FCVTL|UPPER, first, 23); \
	BINARY(FADDP64, 23, d, d);       \
	BINARY(FMUL64, 16, d, d)

TEXT ·mean8(SB), NOSPLIT, $0-32
	INTEGERS(FROM8, B16, H8)

TEXT ·mean16(SB), NOSPLIT, $0-32
	INTEGERS(FROM16, H8, S4)

// V17 keeps the lanes in which every mean equalled itself.
TEXT ·meanFloat32(SB), NOSPLIT, $0-25
	MOVD  $0x3fc0000000000000, R3 // an eighth
	VDUP  R3, V16.D2
	VMOVI $255, V17.B16
	LOOP
	MEANS(0, 18)
	MEANS(1, 19)
	UNARY(FCVTN, 18, 0)
	UNARY(FCVTN|UPPER, 19, 0)
	BINARY(FCMEQ32, 0, 0, 1)
	VAND  V1.B16, V17.B16, V17.B16
	NEXT
	VMOV  V17.D[0], R3
	VMOV  V17.D[1], R4
	AND   R4, R3
	CMN   $1, R3
	CSET  NE, R3
	MOVB  R3, nan+24(FP)
	RET
