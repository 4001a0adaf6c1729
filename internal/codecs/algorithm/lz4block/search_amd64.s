//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A short match after up to 14 literals is written whether or not it is worth a sequence. The
// output moves on only if it is, so no branch depends on that.
//
// Places count from src[behind], as those in the table do.
//
//	SI    src[behind]
//	DI    where the next sequence goes
//	R8    the place of the probe
//	R9    the end of what is encoded
//	R10   the encoder
//	R11   the multiplier
//	R13   the misses
//	R15   the last place to probe
//	BX    the distance
//	CX    the start of the match
//	AX    its end

// SLOT sets CX to the hash of the bytes at the offset from the probe.
#define SLOT(offset) \
	MOVQ  offset(SI)(R8*1), CX; \
	IMULQ R11, CX;              \
	SHRQ  $(64-const_tableBits), CX

#define RECORD(offset) \
	SLOT(offset);        \
	LEAL offset(R8), DX; \
	MOVW DX, encoder_table(R10)(CX*2)

// LENGTH writes what a token cannot hold of the length n, which it destroys.
#define LENGTH(n, more, end) \
	SUBQ $15, n;        \
	JLT  end;           \
more:                       \
	MOVB $255, (DI);    \
	INCQ DI;            \
	SUBQ $255, n;       \
	JGE  more;          \
	ADDQ $255, n;       \
	MOVB n, -1(DI);     \
end:

// func searchKernel(e *encoder, dst, src *byte, last, limit int)
TEXT ·searchKernel(SB), NOSPLIT, $8-40
	MOVQ e+0(FP), R10
	MOVQ dst+8(FP), DI
	MOVQ src+16(FP), SI
	MOVQ last+24(FP), R15
	MOVQ limit+32(FP), AX
	MOVQ encoder_at(R10), R8
	MOVQ encoder_done(R10), R9
	MOVQ encoder_misses(R10), R13
	MOVQ encoder_multiplier(R10), R11
	ADDQ encoder_out(R10), DI
	ADDQ $const_behind, SI
	SUBQ $const_behind, R8
	SUBQ $const_behind, R9
	SUBQ $const_behind, R15
	SUBQ $const_behind, AX
	MOVQ AX, bound-8(SP)

	PCALIGN $64

probe:
	SLOT(0)
	MOVWLZX encoder_table(R10)(CX*2), AX
	MOVW    R8, encoder_table(R10)(CX*2)
	MOVL    R8, BX
	SUBL    AX, BX
	ANDL    $0xffff, BX
	JEQ     miss

	// AX gets a bit for each byte that differs, of 8 behind and 24 ahead.
	MOVQ      SI, R12
	SUBQ      BX, R12
	VMOVDQU   -8(SI)(R8*1), Y0
	VPCMPEQB  -8(R12)(R8*1), Y0, Y0
	VPMOVMSKB Y0, AX
	NOTL      AX
	TESTL     $0xf00, AX
	JNE       miss

	XORL    R13, R13
	RECORD(-1)
	RECORD(3)
	MOVBLZX AX, CX
	LEAL    1(CX)(CX*1), CX
	BSRL    CX, CX
	LEAQ    -8(R8)(CX*1), CX
	CMPQ    CX, R9
	CMOVQLT R9, CX
	SHRL    $8, AX
	JEQ     long
	TZCNTL  AX, AX
	ADDQ    R8, AX
	ADDQ    encoder_stride(R10), R8
	MOVQ    CX, DX
	SUBQ    R9, DX
	CMPQ    DX, $15
	JGE     general

	// DX is the number of literals, and R12 the length of the match.
	VMOVDQU (SI)(R9*1), X0
	VMOVDQU X0, 1(DI)
	MOVQ    AX, R12
	SUBQ    CX, R12
	MOVW    BX, 1(DI)(DX*1)
	LEAL    -19(R12), CX
	MOVB    CX, 3(DI)(DX*1)
	LEAQ    4(DI)(DX*1), BX
	MOVL    $19, CX
	CMPL    R12, CX
	CMOVLCS R12, CX
	SBBQ    $0, BX
	SHLL    $4, DX
	LEAL    -4(DX)(CX*1), DX
	MOVB    DX, (DI)
	CMPQ    R12, encoder_shortest(R10)
	CMOVQGE BX, DI
	CMOVQGE AX, R9

next:
	CMPQ R8, R15
	JLE  probe

	SUBQ dst+8(FP), DI
	ADDQ $const_behind, R8
	ADDQ $const_behind, R9
	MOVQ DI, encoder_out(R10)
	MOVQ R8, encoder_at(R10)
	MOVQ R9, encoder_done(R10)
	MOVQ R13, encoder_misses(R10)
	VZEROUPPER
	RET

miss:
	INCQ R13
	MOVQ R13, AX
	SHRQ $const_patienceBits, AX
	ADDQ encoder_step(R10), AX
	ADDQ AX, R8
	CMPQ R8, R15
	JLE  probe
	JMP  next

long:
	ADDQ $const_ahead, R8

longVector:
	LEAQ      32(R8), AX
	CMPQ      AX, bound-8(SP)
	JGT       longByte
	VMOVDQU   (SI)(R8*1), Y0
	VPCMPEQB  (R12)(R8*1), Y0, Y0
	VPMOVMSKB Y0, DX
	INCL      DX
	JNE       longDiffers
	MOVQ      AX, R8
	JMP       longVector

longByte:
	CMPQ R8, bound-8(SP)
	JGE  longEnd
	MOVB (SI)(R8*1), DX
	CMPB DX, (R12)(R8*1)
	JNE  longEnd
	INCQ R8
	JMP  longByte

longDiffers:
	TZCNTL DX, DX
	ADDQ   DX, R8

longEnd:
	MOVQ R8, AX

	// R12 is SI less the distance.
general:
	MOVQ AX, DX
	SUBQ CX, DX
	CMPQ DX, encoder_shortest(R10)
	JLT  next
	LEAQ 15(R9), DX
	CMPQ CX, DX
	JLT  write

	// The match can start no earlier than DX.
	LEAQ    -const_behind(BX), DX
	CMPQ    DX, R9
	CMOVQLT R9, DX

back:
	CMPQ    CX, DX
	JLE     write
	MOVBLZX -1(SI)(CX*1), R14
	CMPB    R14, -1(R12)(CX*1)
	JNE     write
	DECQ    CX
	JMP     back

	// R12 is the length of the match less 4, and CX the number of literals.
write:
	LEAQ    -4(AX), R12
	SUBQ    CX, R12
	SUBQ    R9, CX
	MOVL    $15, DX
	MOVL    $15, R14
	CMPQ    CX, DX
	CMOVQLT CX, DX
	CMPQ    R12, R14
	CMOVQLT R12, R14
	SHLL    $4, DX
	ORL     R14, DX
	MOVB    DX, (DI)
	INCQ    DI
	MOVQ    CX, DX
	LENGTH(DX, moreLiterals, literals)
	ADDQ    SI, R9
	VMOVDQU (R9), X0
	VMOVDQU X0, (DI)
	MOVL    $16, DX
	JMP     copied

copy:
	VMOVDQU (R9)(DX*1), Y0
	VMOVDQU Y0, (DI)(DX*1)
	ADDQ    $32, DX

copied:
	CMPQ DX, CX
	JLT  copy
	MOVW BX, (DI)(CX*1)
	LEAQ 2(DI)(CX*1), DI
	MOVQ AX, R9
	LENGTH(R12, moreMatch, written)
	JMP  next
