//go:build !purego

#include "textflag.h"

// A sequence with up to 14 literals and a match of up to 16 bytes takes no branch
// that depends on its lengths or its distance.
//
//	DI, SI    where the sequence starts in dst and src
//	R9, R10   their limits
//	R8        dst
//	R11       the table
//	R12       where the match goes
//	R13       the last byte of src before the distance; then what follows the distance
//	AX        the token; then the length of the match
//	CX        the number of literals
//	BX        the source of the match
//	DX        its distance; then its place in the table

// func sequences(dst, src *byte, out, in, outLimit, inLimit int, table *[17]overlap) (nextOut, nextIn int)
TEXT ·sequences(SB), NOSPLIT, $0-72
	MOVQ dst+0(FP), R8
	MOVQ src+8(FP), SI
	MOVQ out+16(FP), DI
	MOVQ outLimit+32(FP), R9
	MOVQ inLimit+40(FP), R10
	MOVQ table+48(FP), R11
	ADDQ R8, DI
	ADDQ R8, R9
	ADDQ SI, R10
	ADDQ in+24(FP), SI
	PCALIGN $32

sequence:
	MOVBLZX (SI), AX
	MOVL    AX, CX
	SHRL    $4, CX
	CMPL    CX, $15
	JEQ     manyLiterals
	MOVOU   1(SI), X0
	MOVOU   X0, (DI)
	LEAQ    (DI)(CX*1), R12
	LEAQ    (SI)(CX*1), R13

match:
	MOVWLZX 1(R13), DX
	ADDQ    $3, R13

	// The distance less one, without a sign, has to be below the number of bytes so far.
	MOVQ R12, BX
	SUBQ R8, BX
	LEAQ -1(DX), CX
	CMPQ CX, BX
	JAE  done

	MOVQ    R12, BX
	SUBQ    DX, BX
	MOVL    $16, CX
	CMPL    DX, CX
	CMOVLHI CX, DX
	SHLL    $5, DX
	MOVOU   (BX), X0
	MOVOU   (R11)(DX*1), X1
	PSHUFB  X1, X0
	MOVOU   X0, (R12)
	ANDL    $15, AX
	CMPL    AX, $12
	JHI     longMatch
	LEAQ    4(R12)(AX*1), DI

next:
	MOVQ R13, SI
	CMPQ DI, R9
	JAE  done
	CMPQ SI, R10
	JB   sequence

done:
	SUBQ R8, DI
	SUBQ src+8(FP), SI
	MOVQ DI, nextOut+56(FP)
	MOVQ SI, nextIn+64(FP)
	RET

longMatch:
	CMPL    AX, $15
	JNE     restOfMatch
	MOVBLZX (R13), CX
	CMPL    CX, $255
	JEQ     done
	INCQ    R13
	ADDL    CX, AX

restOfMatch:
	LEAQ 4(R12)(AX*1), CX
	CMPQ CX, R9
	JAE  done
	MOVQ CX, DI
	SUBQ 16(R11)(DX*1), BX
	ADDQ $16, R12

copyMatch:
	MOVOU 16(BX), X0
	MOVOU X0, (R12)
	MOVOU 32(BX), X0
	MOVOU X0, 16(R12)
	ADDQ  $32, BX
	ADDQ  $32, R12
	CMPQ  R12, DI
	JB    copyMatch
	JMP   next

manyLiterals:
	MOVBLZX 1(SI), CX
	CMPL    CX, $255
	JEQ     done
	ADDL    $15, CX
	LEAQ    (DI)(CX*1), R12
	LEAQ    1(SI)(CX*1), R13
	CMPQ    R12, R9
	JAE     done
	CMPQ    R13, R10
	JAE     done
	XORL    BX, BX

copyLiterals:
	MOVOU 2(SI)(BX*1), X0
	MOVOU 18(SI)(BX*1), X1
	MOVOU X0, (DI)(BX*1)
	MOVOU X1, 16(DI)(BX*1)
	ADDL  $32, BX
	CMPL  BX, CX
	JB    copyLiterals
	JMP   match
