//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A short match after up to 14 literals is written whether or not it is worth a sequence. The
// output moves on only if it is, so no branch depends on that. It compares in general registers,
// since NEON is slow to give the place of a difference.
//
// Places are addresses in src.
//
//	R0         the encoder
//	R1         where the next sequence goes
//	R2         src
//	R3, R4     the last place to probe, and the limit of a match
//	R5         the place of the probe
//	R6         the end of what is encoded
//	R7         the misses
//	R8         the multiplier
//	R9         the table
//	R10, R11   the step and the stride
//	R12        the distance
//	R13, R14   the start and the end of the match
//	R15        the source of the match at the probe
//	R16        the probe's entry for the table
//	R17        src[behind]
//	R25        15
//	R26        the length of the shortest match, less 4

#define RECORD(offset) \
	MOVD offset(R5), R20;           \
	MUL  R8, R20;                   \
	LSR  $(64-const_tableBits), R20; \
	ADD  $offset, R16, R21;         \
	MOVH R21, (R9)(R20<<1)

// SAME replaces the difference of two words with the number of their first bytes that are equal.
#define SAME(r) \
	RBIT r, r; \
	CLZ  r, r; \
	LSR  $3, r

// LENGTH writes what a token cannot hold of the length n, which it destroys.
#define LENGTH(n, more, end) \
	SUBS   $15, n;     \
	BLT    end;        \
	MOVD   $255, R24;  \
more:                      \
	MOVB.P R24, 1(R1); \
	SUBS   $255, n;    \
	BGE    more;       \
	ADD    $255, n;    \
	MOVB   n, -1(R1);  \
end:

// func searchKernel(e *encoder, dst, src *byte, last, limit int)
TEXT ·searchKernel(SB), NOSPLIT, $0-40
	MOVD e+0(FP), R0
	MOVD dst+8(FP), R1
	MOVD src+16(FP), R2
	MOVD last+24(FP), R3
	MOVD limit+32(FP), R4
	MOVD encoder_at(R0), R5
	MOVD encoder_done(R0), R6
	MOVD encoder_misses(R0), R7
	MOVD encoder_step(R0), R10
	MOVD encoder_stride(R0), R11
	MOVD encoder_out(R0), R19
	MOVD encoder_multiplier(R0), R8
	MOVD encoder_shortest(R0), R26
	SUB  $4, R26
	MOVD $15, R25
	ADD  $encoder_table, R0, R9
	ADD  $const_behind, R2, R17
	ADD  R19, R1
	ADD  R2, R3
	ADD  R2, R4
	ADD  R2, R5
	ADD  R2, R6

probe:
	MOVD  (R5), R19
	MUL   R8, R19, R20
	LSR   $(64-const_tableBits), R20
	SUB   R17, R5, R16
	MOVHU (R9)(R20<<1), R12
	MOVH  R16, (R9)(R20<<1)
	SUB   R12, R16, R12
	ANDS  $0xffff, R12
	BEQ   miss
	SUB   R12, R5, R15
	LDP   -8(R15), (R22, R23)
	EOR   R23, R19
	CBNZW R19, miss

	MOVD ZR, R7
	RECORD(-1)
	RECORD(3)
	MOVD -8(R5), R20
	EOR  R22, R20
	CLZ  R20, R20
	SUB  R20>>3, R5, R13
	CMP  R6, R13
	CSEL LT, R6, R13, R13

	// R19 becomes the first of three differences that is not zero, and R14 its place.
	LDP  8(R5), (R20, R21)
	LDP  8(R15), (R22, R23)
	EOR  R23, R21
	EOR  R22, R20
	ADD  $8, R5, R22
	ADD  $16, R5, R23
	CMP  $0, R20
	CSEL NE, R20, R21, R20
	CSEL NE, R22, R23, R22
	CMP  $0, R19
	CSEL NE, R19, R20, R19
	CSEL NE, R5, R22, R14
	CBZ  R19, long
	SAME(R19)
	ADD  R19, R14
	ADD  R11, R5
	SUB  R6, R13, R19
	CMP  $15, R19
	BGE  general

	// R19 is the number of literals, and R20 the length of the match less 4.
	LDP   (R6), (R20, R21)
	MOVD  R20, 1(R1)
	MOVD  R21, 9(R1)
	SUB   R13, R14, R20
	SUB   $4, R20
	ADD   R19, R1, R21
	MOVH  R12, 1(R21)
	SUBS  $15, R20, R22
	MOVB  R22, 3(R21)
	ADD   $3, R21
	CINC  GE, R21, R21
	CSEL  GE, R25, R20, R22
	ADD   R19<<4, R22
	MOVB  R22, (R1)
	CMP   R26, R20
	CSEL  GE, R21, R1, R1
	CSEL  GE, R14, R6, R6

next:
	CMP R3, R5
	BLS probe

	MOVD dst+8(FP), R19
	SUB  R19, R1
	SUB  R2, R5
	SUB  R2, R6
	MOVD R1, encoder_out(R0)
	MOVD R5, encoder_at(R0)
	MOVD R6, encoder_done(R0)
	MOVD R7, encoder_misses(R0)
	RET

miss:
	ADD $1, R7
	ADD R7>>const_patienceBits, R10, R19
	ADD R19, R5
	CMP R3, R5
	BLS probe
	B   next

long:
	ADD $const_ahead, R5
	ADD $const_ahead, R15

longWords:
	ADD   $16, R5, R14
	CMP   R4, R14
	BHI   longByte
	LDP   (R5), (R19, R20)
	LDP.P 16(R15), (R21, R22)
	EOR   R21, R19
	EOR   R22, R20
	ORR   R19, R20, R21
	CBNZ  R21, longDiffers
	MOVD  R14, R5
	B     longWords

longByte:
	CMP     R4, R5
	BHS     longEnd
	MOVBU   (R5), R19
	MOVBU.P 1(R15), R20
	CMP     R19, R20
	BNE     longEnd
	ADD     $1, R5
	B       longByte

longDiffers:
	ADD  $8, R5, R21
	CMP  $0, R19
	CSEL NE, R19, R20, R19
	CSEL NE, R5, R21, R5
	SAME(R19)
	ADD  R19, R5

longEnd:
	MOVD R5, R14

general:
	SUB R13, R14, R19
	SUB $4, R19
	CMP R26, R19
	BLT next
	SUB R6, R13, R19
	CMP $15, R19
	BLT write

	// The match can start no earlier than R19.
	ADD  R12, R2, R19
	CMP  R6, R19
	CSEL LO, R6, R19, R19
	SUB  R12, R13, R15

back:
	CMP     R19, R13
	BLS     write
	MOVBU   -1(R13), R20
	MOVBU.W -1(R15), R21
	CMP     R20, R21
	BNE     write
	SUB     $1, R13
	B       back

	// R19 is the number of literals, and R20 the length of the match less 4.
write:
	SUB    R6, R13, R19
	SUB    R13, R14, R20
	SUB    $4, R20
	CMP    $15, R19
	CSEL   LT, R19, R25, R21
	CMP    $15, R20
	CSEL   LT, R20, R25, R22
	ORR    R21<<4, R22
	MOVB.P R22, 1(R1)
	MOVD   R19, R21
	LENGTH(R21, moreLiterals, literals)
	MOVD   R1, R21
	ADD    R19, R1

copy:
	LDP.P 16(R6), (R22, R23)
	STP.P (R22, R23), 16(R21)
	CMP   R1, R21
	BLO   copy

	MOVH.P R12, 2(R1)
	MOVD   R14, R6
	LENGTH(R20, moreMatch, written)
	B      next
