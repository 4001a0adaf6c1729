//go:build !purego

#include "textflag.h"

// Go's assembler lacks these instructions, so they are given by their encodings, with
// the numbers of the registers: the sources first, as elsewhere. F32 makes one work on
// four float32, and F64 on two float64.
#define F32 0
#define F64 0x00400000
#define UNARY(code, n, d) WORD $((code)|(n)<<5|(d))
#define BINARY(code, m, n, d) WORD $((code)|(m)<<16|(n)<<5|(d))

#define FADD 0x4e20d400
#define FSUB 0x4ea0d400
#define FMUL 0x6e20dc00
#define FDIV 0x6e20fc00
#define FCMEQ 0x4e20e400
#define FCMGT 0x6ea0e400
#define FRINTN 0x4e218800
#define FRINTM 0x4e219800
#define FRINTP 0x4ea18800
#define FRINTZ 0x4ea19800
#define SCVTF 0x4e21d800
#define FCVTZS 0x4ea1b800

// These widen the lower half of a register, or narrow into it. UPPER takes the other half.
#define UPPER 0x40000000
#define SXTL 0x0f00a400
#define UXTL 0x2f00a400
#define FCVTL 0x0e617800
#define FCVTN 0x0e616800
#define BITS(n) ((n)<<16) // of what SXTL and UXTL widen

#define WIDEN(code, n, low, high) UNARY(code|UPPER, n, high); UNARY(code, n, low)
#define EACH2(code) UNARY(code, 0, 0); UNARY(code, 1, 1)
#define EACH4(code) EACH2(code); UNARY(code, 2, 2); UNARY(code, 3, 3)

// LOOP and NEXT enclose a step from R1 to R0. NEXT takes the numbers in it.
#define LOOP \
	MOVD dst+0(FP), R0; \
	MOVD src+8(FP), R1; \
	MOVD n+16(FP), R2;  \
loop:

#define NEXT(count) SUBS $count, R2; BGT loop; RET

#define LOAD2 VLD1.P 32(R1), [V0.B16, V1.B16]
#define LOAD4 VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
#define STORE2 VST1.P [V0.B16, V1.B16], 32(R0)
#define STORE4 VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)

// Formulas and surveys. Vet would check the names in a macro against a function before it.

#define SCALE 4
#define OFFSET 5

#define FORMULA(floats, count, first, a, second, b) \
	MOVD scale+24(FP), R3;                            \
	MOVD offset+32(FP), R4;                           \
	VDUP R3, V4.floats;                               \
	VDUP R4, V5.floats;                               \
	LOOP;                                             \
	LOAD2;                                            \
	BINARY(first, a, 0, 0); BINARY(first, a, 1, 1);   \
	BINARY(second, b, 0, 0); BINARY(second, b, 1, 1); \
	STORE2;                                           \
	NEXT(count)

// ANY sets a result to whether v has any bit set.
#define ANY(v, result) VMOV v.D[0], R3; VMOV v.D[1], R4; ORR R4, R3; CMP $0, R3; CSET NE, R3; MOVB R3, result

// V6 collects the numbers that are outside. V7 keeps the lanes in which every number equalled itself.
#define SURVEY(floats, size, count) \
	MOVD   src+0(FP), R1;            \
	MOVD   n+8(FP), R2;              \
	MOVD   low+16(FP), R3;           \
	MOVD   high+24(FP), R4;          \
	VDUP   R3, V4.floats;            \
	VDUP   R4, V5.floats;            \
	VMOVI  $0, V6.B16;               \
	VMOVI  $255, V7.B16;             \
loop:                                \
	VLD1.P 16(R1), [V0.B16];         \
	BINARY(FCMGT|size, 0, 4, 1);     \
	BINARY(FCMGT|size, 5, 0, 2);     \
	BINARY(FCMEQ|size, 0, 0, 3);     \
	VORR   V1.B16, V2.B16, V2.B16;   \
	VORR   V2.B16, V6.B16, V6.B16;   \
	VAND   V3.B16, V7.B16, V7.B16;   \
	SUBS   $count, R2;               \
	BGT    loop;                     \
	VMOVI  $255, V0.B16;             \
	VEOR   V0.B16, V7.B16, V7.B16;   \
	ANY(V6, outside+32(FP));         \
	ANY(V7, nan+33(FP));             \
	RET

TEXT ·subtractMultiply32(SB), NOSPLIT, $0-40
	FORMULA(S4, 8, FSUB|F32, OFFSET, FMUL|F32, SCALE)

TEXT ·subtractMultiply64(SB), NOSPLIT, $0-40
	FORMULA(D2, 4, FSUB|F64, OFFSET, FMUL|F64, SCALE)

TEXT ·divideAdd32(SB), NOSPLIT, $0-40
	FORMULA(S4, 8, FDIV|F32, SCALE, FADD|F32, OFFSET)

TEXT ·divideAdd64(SB), NOSPLIT, $0-40
	FORMULA(D2, 4, FDIV|F64, SCALE, FADD|F64, OFFSET)

TEXT ·multiplyAdd32(SB), NOSPLIT, $0-40
	FORMULA(S4, 8, FMUL|F32, SCALE, FADD|F32, OFFSET)

TEXT ·multiplyAdd64(SB), NOSPLIT, $0-40
	FORMULA(D2, 4, FMUL|F64, SCALE, FADD|F64, OFFSET)

TEXT ·survey32(SB), NOSPLIT, $0-34
	SURVEY(S4, F32, 4)

TEXT ·survey64(SB), NOSPLIT, $0-34
	SURVEY(D2, F64, 2)

// Casts to floats

// These load eight integers as 32 bits each, into V0 and V1.
#define LOAD8(extend) VLD1.P 8(R1), [V0.B8]; UNARY(extend|BITS(8), 0, 0); WIDEN(extend|BITS(16), 0, 0, 1)
#define LOAD16(extend) VLD1.P 16(R1), [V0.B16]; WIDEN(extend|BITS(16), 0, 0, 1)

// DOUBLE widens V0 and V1 into V0 to V3.
#define DOUBLE(code) WIDEN(code, 1, 2, 3); WIDEN(code, 0, 0, 1)

#define TO_FLOAT32 EACH2(SCVTF|F32); STORE2; NEXT(8)
#define TO_FLOAT64(extend) DOUBLE(extend|BITS(32)); EACH4(SCVTF|F64); STORE4; NEXT(8)

TEXT ·int8ToFloat32(SB), NOSPLIT, $0-24
	LOOP; LOAD8(SXTL); TO_FLOAT32

TEXT ·uint8ToFloat32(SB), NOSPLIT, $0-24
	LOOP; LOAD8(UXTL); TO_FLOAT32

TEXT ·int16ToFloat32(SB), NOSPLIT, $0-24
	LOOP; LOAD16(SXTL); TO_FLOAT32

TEXT ·uint16ToFloat32(SB), NOSPLIT, $0-24
	LOOP; LOAD16(UXTL); TO_FLOAT32

TEXT ·int8ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD8(SXTL); TO_FLOAT64(SXTL)

TEXT ·uint8ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD8(UXTL); TO_FLOAT64(UXTL)

TEXT ·int16ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD16(SXTL); TO_FLOAT64(SXTL)

TEXT ·uint16ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD16(UXTL); TO_FLOAT64(UXTL)

TEXT ·int32ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD2; TO_FLOAT64(SXTL)

TEXT ·uint32ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD2; TO_FLOAT64(UXTL)

TEXT ·float32ToFloat64(SB), NOSPLIT, $0-24
	LOOP; LOAD2; DOUBLE(FCVTL); STORE4; NEXT(8)

TEXT ·float64ToFloat32(SB), NOSPLIT, $0-24
	LOOP
	LOAD4
	UNARY(FCVTN, 0, 0); UNARY(FCVTN|UPPER, 1, 0)
	UNARY(FCVTN, 2, 1); UNARY(FCVTN|UPPER, 3, 1)
	STORE2
	NEXT(8)

// Casts to integers

// These truncate the floats in V0 and V1, or in V0 to V3, to 32 bits each in V0 and V1.
#define TRUNCATE32 EACH2(FCVTZS|F32)
#define TRUNCATE64 EACH4(FCVTZS|F64); VUZP1 V1.S4, V0.S4, V0.S4; VUZP1 V3.S4, V2.S4, V1.S4

#define TO_BITS8 VUZP1 V1.H8, V0.H8, V0.H8; VUZP1 V0.B16, V0.B16, V0.B16; VST1.P [V0.B8], 8(R0); NEXT(8)
#define TO_BITS16 VUZP1 V1.H8, V0.H8, V0.H8; VST1.P [V0.B16], 16(R0); NEXT(8)

TEXT ·float32ToBits8(SB), NOSPLIT, $0-24
	LOOP; LOAD2; TRUNCATE32; TO_BITS8

TEXT ·float64ToBits8(SB), NOSPLIT, $0-24
	LOOP; LOAD4; TRUNCATE64; TO_BITS8

TEXT ·float32ToBits16(SB), NOSPLIT, $0-24
	LOOP; LOAD2; TRUNCATE32; TO_BITS16

TEXT ·float64ToBits16(SB), NOSPLIT, $0-24
	LOOP; LOAD4; TRUNCATE64; TO_BITS16

// It goes by way of 64 bits, which hold the signed and the unsigned.
TEXT ·float32ToBits32(SB), NOSPLIT, $0-24
	LOOP; LOAD2; DOUBLE(FCVTL); TRUNCATE64; STORE2; NEXT(8)

TEXT ·float64ToBits32(SB), NOSPLIT, $0-24
	LOOP; LOAD4; TRUNCATE64; STORE2; NEXT(8)

// Roundings

#define ROUND32(code) LOOP; LOAD2; EACH2(code|F32); STORE2; NEXT(8)
#define ROUND64(code) LOOP; LOAD4; EACH4(code|F64); STORE4; NEXT(8)

TEXT ·nearestEven32(SB), NOSPLIT, $0-24
	ROUND32(FRINTN)

TEXT ·nearestEven64(SB), NOSPLIT, $0-24
	ROUND64(FRINTN)

TEXT ·towardsNegative32(SB), NOSPLIT, $0-24
	ROUND32(FRINTM)

TEXT ·towardsNegative64(SB), NOSPLIT, $0-24
	ROUND64(FRINTM)

TEXT ·towardsPositive32(SB), NOSPLIT, $0-24
	ROUND32(FRINTP)

TEXT ·towardsPositive64(SB), NOSPLIT, $0-24
	ROUND64(FRINTP)

TEXT ·towardsZero32(SB), NOSPLIT, $0-24
	ROUND32(FRINTZ)

TEXT ·towardsZero64(SB), NOSPLIT, $0-24
	ROUND64(FRINTZ)

// Byte order

TEXT ·reverse(SB), NOSPLIT, $0-32
	MOVD  flip+24(FP), R3
	VDUP  R3, V4.B16
	VMOVQ $0x0706050403020100, $0x0f0e0d0c0b0a0908, V5
	VEOR  V5.B16, V4.B16, V4.B16
	LOOP
	LOAD2
	VTBL  V4.B16, [V0.B16], V0.B16
	VTBL  V4.B16, [V1.B16], V1.B16
	STORE2
	NEXT(32)
