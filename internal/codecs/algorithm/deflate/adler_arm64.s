//go:build !purego

#include "textflag.h"

// COLUMNS goes through four columns' sums in a register. R4 is the sum of all columns so far,
// and R5 the sum of those sums, in which the first of 32 columns counts 32 times.
#define COLUMNS(lane) \
	VMOV lane, R2         \
	ADD  R2.UXTH, R4      \
	ADD  R4, R5           \
	UBFX $16, R2, $16, R3 \
	ADD  R3, R4           \
	ADD  R4, R5           \
	UBFX $32, R2, $16, R3 \
	ADD  R3, R4           \
	ADD  R4, R5           \
	ADD  R2>>48, R4       \
	ADD  R4, R5

// func sumsVector(data []byte) (sum, weighted uint32)
TEXT ·sumsVector(SB), NOSPLIT, $0-32
	MOVD data_base+0(FP), R0
	MOVD data_len+8(FP), R1

	// V2 to V5 hold the sum of each column of a step, and V6 to V9 the sums of what those were before each step.
	VEOR V2.B16, V2.B16, V2.B16
	VMOV V2.B16, V3.B16
	VMOV V2.B16, V4.B16
	VMOV V2.B16, V5.B16
	VMOV V2.B16, V6.B16
	VMOV V2.B16, V7.B16
	VMOV V2.B16, V8.B16
	VMOV V2.B16, V9.B16

step:
	VLD1.P  32(R0), [V0.B16, V1.B16]
	VADD    V2.H8, V3.H8, V10.H8     // a block has 128 steps, so two columns fit in 16 bits
	VADD    V4.H8, V5.H8, V11.H8
	VUADDW  V10.H4, V6.S4, V6.S4
	VUADDW2 V10.H8, V7.S4, V7.S4
	VUADDW  V11.H4, V8.S4, V8.S4
	VUADDW2 V11.H8, V9.S4, V9.S4
	VUADDW  V0.B8, V2.H8, V2.H8
	VUADDW2 V0.B16, V3.H8, V3.H8
	VUADDW  V1.B8, V4.H8, V4.H8
	VUADDW2 V1.B16, V5.H8, V5.H8
	SUBS    $32, R1
	BNE     step

	VADD  V7.S4, V6.S4, V6.S4
	VADD  V9.S4, V8.S4, V8.S4
	VADD  V8.S4, V6.S4, V6.S4
	VADDV V6.S4, V6
	VMOV  V6.S[0], R5
	LSL   $5, R5
	MOVD  ZR, R4
	COLUMNS(V2.D[0])
	COLUMNS(V2.D[1])
	COLUMNS(V3.D[0])
	COLUMNS(V3.D[1])
	COLUMNS(V4.D[0])
	COLUMNS(V4.D[1])
	COLUMNS(V5.D[0])
	COLUMNS(V5.D[1])
	MOVW  R4, sum+24(FP)
	MOVW  R5, weighted+28(FP)
	RET
