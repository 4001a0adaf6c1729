//go:build !purego

#include "textflag.h"

// LOOP and NEXT enclose a step from SI to DI. NEXT takes the numbers in it, and their sizes.
#define LOOP \
	MOVQ dst+0(FP), DI; \
	MOVQ src+8(FP), SI; \
	MOVQ n+16(FP), CX;  \
	PCALIGN $32;        \
loop:

#define NEXT(count, from, to) \
	ADDQ $(count*from), SI; \
	ADDQ $(count*to), DI;   \
	SUBQ $count, CX;        \
	JGT  loop;              \
	VZEROUPPER;             \
	RET

#define BROADCAST(bits, x, y) MOVQ bits, AX; VMOVQ AX, x; VPBROADCASTQ x, y

// Formulas and surveys. Vet would check the names in a macro against a function before it.

#define SCALE Y2
#define OFFSET Y3

#define FORMULA(broadcast, size, first, a, second, b) \
	broadcast scale+24(FP), SCALE;   \
	broadcast offset+32(FP), OFFSET; \
	LOOP;                            \
	VMOVUPS   (SI), Y0;              \
	first     a, Y0, Y0;             \
	second    b, Y0, Y0;             \
	VMOVUPS   Y0, (DI);              \
	NEXT((32/size), size, size)

#define LESS $0x11
#define GREATER $0x1e
#define UNORDERED $3

// Y4 collects the numbers that are outside, and Y5 the NaNs.
#define SURVEY(broadcast, compare, size) \
	MOVQ      src+0(FP), SI;         \
	MOVQ      n+8(FP), CX;           \
	broadcast low+16(FP), Y2;        \
	broadcast high+24(FP), Y3;       \
	VPXOR     Y4, Y4, Y4;            \
	VPXOR     Y5, Y5, Y5;            \
loop:                                \
	VMOVUPS   (SI), Y0;              \
	compare   LESS, Y2, Y0, Y6;      \
	compare   GREATER, Y3, Y0, Y7;   \
	compare   UNORDERED, Y0, Y0, Y8; \
	VPOR      Y6, Y7, Y7;            \
	VPOR      Y7, Y4, Y4;            \
	VPOR      Y8, Y5, Y5;            \
	ADDQ      $32, SI;               \
	SUBQ      $(32/size), CX;        \
	JGT       loop;                  \
	VPTEST    Y4, Y4;                \
	SETNE     outside+32(FP);        \
	VPTEST    Y5, Y5;                \
	SETNE     nan+33(FP);            \
	VZEROUPPER;                      \
	RET

TEXT ·subtractMultiply32(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSS, 4, VSUBPS, OFFSET, VMULPS, SCALE)

TEXT ·subtractMultiply64(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSD, 8, VSUBPD, OFFSET, VMULPD, SCALE)

TEXT ·divideAdd32(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSS, 4, VDIVPS, SCALE, VADDPS, OFFSET)

TEXT ·divideAdd64(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSD, 8, VDIVPD, SCALE, VADDPD, OFFSET)

TEXT ·multiplyAdd32(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSS, 4, VMULPS, SCALE, VADDPS, OFFSET)

TEXT ·multiplyAdd64(SB), NOSPLIT, $0-40
	FORMULA(VBROADCASTSD, 8, VMULPD, SCALE, VADDPD, OFFSET)

TEXT ·survey32(SB), NOSPLIT, $0-34
	SURVEY(VBROADCASTSS, VCMPPS, 4)

TEXT ·survey64(SB), NOSPLIT, $0-34
	SURVEY(VBROADCASTSD, VCMPPD, 8)

// Casts to floats

#define TO_FLOAT32(extend, size) LOOP; extend (SI), Y0; VCVTDQ2PS Y0, Y0; VMOVUPS Y0, (DI); NEXT(8, size, 4)
#define TO_FLOAT64(extend, size) LOOP; extend (SI), X0; VCVTDQ2PD X0, Y0; VMOVUPD Y0, (DI); NEXT(4, size, 8)

TEXT ·int8ToFloat32(SB), NOSPLIT, $0-24
	TO_FLOAT32(VPMOVSXBD, 1)

TEXT ·uint8ToFloat32(SB), NOSPLIT, $0-24
	TO_FLOAT32(VPMOVZXBD, 1)

TEXT ·int16ToFloat32(SB), NOSPLIT, $0-24
	TO_FLOAT32(VPMOVSXWD, 2)

TEXT ·uint16ToFloat32(SB), NOSPLIT, $0-24
	TO_FLOAT32(VPMOVZXWD, 2)

TEXT ·int8ToFloat64(SB), NOSPLIT, $0-24
	TO_FLOAT64(VPMOVSXBD, 1)

TEXT ·uint8ToFloat64(SB), NOSPLIT, $0-24
	TO_FLOAT64(VPMOVZXBD, 1)

TEXT ·int16ToFloat64(SB), NOSPLIT, $0-24
	TO_FLOAT64(VPMOVSXWD, 2)

TEXT ·uint16ToFloat64(SB), NOSPLIT, $0-24
	TO_FLOAT64(VPMOVZXWD, 2)

TEXT ·int32ToFloat64(SB), NOSPLIT, $0-24
	TO_FLOAT64(VMOVDQU, 4)

// AVX2 converts only signed integers. But the lowest bits of 2^52 + n are n.
TEXT ·uint32ToFloat64(SB), NOSPLIT, $0-24
	BROADCAST($0x4330000000000000, X2, Y2)
	LOOP
	VPMOVZXDQ (SI), Y0
	VPOR      Y2, Y0, Y0
	VSUBPD    Y2, Y0, Y0
	VMOVUPD   Y0, (DI)
	NEXT(4, 4, 8)

TEXT ·float32ToFloat64(SB), NOSPLIT, $0-24
	LOOP; VCVTPS2PD (SI), Y0; VMOVUPD Y0, (DI); NEXT(4, 4, 8)

TEXT ·float64ToFloat32(SB), NOSPLIT, $0-24
	LOOP; VCVTPD2PSY (SI), X0; VMOVUPS X0, (DI); NEXT(4, 8, 4)

// Casts to integers

// These truncate eight floats to 32 bits each, the first four in X0 and the others in X1.
#define FROM_FLOAT32 VCVTTPS2DQ (SI), X0; VCVTTPS2DQ 16(SI), X1
#define FROM_FLOAT64 VCVTTPD2DQY (SI), X0; VCVTTPD2DQY 32(SI), X1

// Packing saturates, so the bits that are not kept are cleared first.
#define PACK VPAND X2, X0, X0; VPAND X2, X1, X1; VPACKUSDW X1, X0, X0

#define TO_BITS8(from, size) \
	BROADCAST($0xff000000ff, X2, Y2); \
	LOOP; from; PACK; VPACKUSWB X0, X0, X0; VMOVQ X0, (DI); NEXT(8, size, 1)

#define TO_BITS16(from, size) \
	BROADCAST($0xffff0000ffff, X2, Y2); \
	LOOP; from; PACK; VMOVDQU X0, (DI); NEXT(8, size, 2)

// The lowest bits of 1.5 * 2^52 + n are those of n, whether it is signed or not.
#define TO_BITS32(load, size) \
	BROADCAST($0x4338000000000000, X2, Y2); \
	LOOP;                                   \
	load         (SI), Y0;                  \
	VROUNDPD     $3, Y0, Y0;                \
	VADDPD       Y2, Y0, Y0;                \
	VEXTRACTF128 $1, Y0, X1;                \
	VSHUFPS      $0x88, X1, X0, X0;         \
	VMOVDQU      X0, (DI);                  \
	NEXT(4, size, 4)

TEXT ·float32ToBits8(SB), NOSPLIT, $0-24
	TO_BITS8(FROM_FLOAT32, 4)

TEXT ·float64ToBits8(SB), NOSPLIT, $0-24
	TO_BITS8(FROM_FLOAT64, 8)

TEXT ·float32ToBits16(SB), NOSPLIT, $0-24
	TO_BITS16(FROM_FLOAT32, 4)

TEXT ·float64ToBits16(SB), NOSPLIT, $0-24
	TO_BITS16(FROM_FLOAT64, 8)

TEXT ·float32ToBits32(SB), NOSPLIT, $0-24
	TO_BITS32(VCVTPS2PD, 4)

TEXT ·float64ToBits32(SB), NOSPLIT, $0-24
	TO_BITS32(VMOVUPD, 8)

// Roundings

#define ROUND32(mode) LOOP; VROUNDPS $mode, (SI), Y0; VMOVUPS Y0, (DI); NEXT(8, 4, 4)
#define ROUND64(mode) LOOP; VROUNDPD $mode, (SI), Y0; VMOVUPD Y0, (DI); NEXT(4, 8, 8)

TEXT ·nearestEven32(SB), NOSPLIT, $0-24
	ROUND32(0)

TEXT ·nearestEven64(SB), NOSPLIT, $0-24
	ROUND64(0)

TEXT ·towardsNegative32(SB), NOSPLIT, $0-24
	ROUND32(1)

TEXT ·towardsNegative64(SB), NOSPLIT, $0-24
	ROUND64(1)

TEXT ·towardsPositive32(SB), NOSPLIT, $0-24
	ROUND32(2)

TEXT ·towardsPositive64(SB), NOSPLIT, $0-24
	ROUND64(2)

TEXT ·towardsZero32(SB), NOSPLIT, $0-24
	ROUND32(3)

TEXT ·towardsZero64(SB), NOSPLIT, $0-24
	ROUND64(3)

// Byte order

DATA counting<>+0(SB)/8, $0x0706050403020100
DATA counting<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL counting<>(SB), RODATA|NOPTR, $16

TEXT ·reverse(SB), NOSPLIT, $0-32
	MOVQ           flip+24(FP), AX
	VMOVQ          AX, X2
	VPBROADCASTB   X2, Y2
	VBROADCASTI128 counting<>(SB), Y3
	VPXOR          Y3, Y2, Y2
	LOOP; VMOVDQU (SI), Y0; VPSHUFB Y2, Y0, Y0; VMOVDQU Y0, (DI); NEXT(32, 1, 1)
