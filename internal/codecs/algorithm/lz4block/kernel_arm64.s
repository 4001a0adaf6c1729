//go:build !purego

#include "textflag.h"

// A sequence with up to 14 literals and a match of up to 16 bytes takes no branch
// that depends on its lengths or its distance.
//
//	R0, R1    dst and src
//	R2, R3    where the sequence starts in them
//	R4, R5    their limits
//	R6        the table
//	R7        the token; then the length of the match
//	R8        the number of literals
//	R9        where the match goes
//	R10       the last byte of src before the distance; then what follows the distance
//	R11       the distance; then its entry in the table
//	R12       the source of the match

// func sequences(dst, src *byte, out, in, outLimit, inLimit int, table *[17]overlap) (nextOut, nextIn int)
TEXT ·sequences(SB), NOSPLIT, $0-72
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD out+16(FP), R2
	MOVD in+24(FP), R3
	MOVD outLimit+32(FP), R4
	MOVD inLimit+40(FP), R5
	MOVD table+48(FP), R6
	ADD  R0, R2
	ADD  R0, R4
	ADD  R1, R3
	ADD  R1, R5
	MOVD $16, R14

sequence:
	MOVBU (R3), R7
	LSR   $4, R7, R8
	CMP   $15, R8
	BEQ   manyLiterals
	FMOVQ 1(R3), F0
	FMOVQ F0, (R2)
	ADD   R8, R2, R9
	ADD   R8, R3, R10

match:
	MOVHU 1(R10), R11
	ADD   $3, R10

	// The distance less one, without a sign, has to be below the number of bytes so far.
	SUB R0, R9, R12
	SUB $1, R11, R13
	CMP R12, R13
	BHS done

	SUB   R11, R9, R12
	CMP   R14, R11
	CSEL  HI, R14, R11, R11
	ADD   R11<<5, R6, R11
	FMOVQ (R12), F0
	FMOVQ (R11), F1
	VTBL  V1.B16, [V0.B16], V0.B16
	FMOVQ F0, (R9)
	AND   $15, R7
	CMP   $12, R7
	BHI   longMatch
	ADD   $4, R7
	ADD   R7, R9, R2

next:
	MOVD R10, R3
	CMP  R4, R2
	BHS  done
	CMP  R5, R3
	BLO  sequence

done:
	SUB  R0, R2
	SUB  R1, R3
	MOVD R2, nextOut+56(FP)
	MOVD R3, nextIn+64(FP)
	RET

longMatch:
	CMP     $15, R7
	BNE     restOfMatch
	MOVBU.P 1(R10), R13
	CMP     $255, R13
	BEQ     done
	ADD     R13, R7

restOfMatch:
	ADD  $4, R7
	ADD  R7, R9, R13
	CMP  R4, R13
	BHS  done
	MOVD R13, R2
	MOVD 16(R11), R13
	SUB  R13, R12
	ADD  $16, R9

copyMatch:
	FMOVQ 16(R12), F0
	FMOVQ F0, (R9)
	FMOVQ 32(R12), F0
	FMOVQ F0, 16(R9)
	ADD   $32, R12
	ADD   $32, R9
	CMP   R2, R9
	BLO   copyMatch
	B     next

manyLiterals:
	MOVBU 1(R3), R8
	CMP   $255, R8
	BEQ   done
	ADD   $15, R8
	ADD   R8, R2, R9
	ADD   R8, R3, R10
	ADD   $1, R10
	CMP   R4, R9
	BHS   done
	CMP   R5, R10
	BHS   done
	ADD   $2, R3, R12
	MOVD  R2, R13

copyLiterals:
	VLD1.P 32(R12), [V0.B16, V1.B16]
	VST1.P [V0.B16, V1.B16], 32(R13)
	CMP    R9, R13
	BLO    copyLiterals
	B      match
