//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define F       R8  // the inflater, which starts with its main table
#define BITS    R9
#define COUNT   R10
#define LASTIN  R11
#define LASTOUT R12
#define START   R13
#define ENTRY   R14
#define IN      SI
#define OUT     DI
#define INDEX   AX  // into the main table

#define REFILL \
	SHLXQ COUNT, (IN), CX \
	ORQ   CX, BITS        \
	MOVL  COUNT, CX       \
	XORL  $63, CX         \
	SHRL  $3, CX          \
	ADDQ  CX, IN          \
	ORL   $56, COUNT

// TAKE drops the bits of ENTRY, whose width is in CX, and leaves its extra bits in BX.
// It finds the next index first, since the next step waits for nothing else.
#define TAKE \
	BZHIQ   CX, BITS, BX                  \
	SHRXQ   CX, BITS, BITS                \
	MOVL    BITS, INDEX                   \
	ANDL    $((1<<const_mainBits)-1), INDEX \
	SUBL    CX, COUNT                     \
	MOVBLZX const_codeWidthAt(ENTRY), CX  \
	SHRXL   CX, BX, BX

// SOURCE turns the extra bits in BX into a distance, and leaves in CX where it leads.
#define SOURCE \
	MOVWLZX const_distanceAt(ENTRY), CX \
	ADDL    CX, BX                      \
	MOVQ    OUT, CX                     \
	SUBQ    BX, CX                      \
	CMPQ    CX, START                   \
	JLT     invalid

// QUICK decodes an entry that has a size. Literals have no distance, and are moved from the entry itself.
#define QUICK \
	MOVBLZX const_widthAt(F)(INDEX*8), CX \
	MOVBLZX const_sizeAt(F)(INDEX*8), DX  \
	LEAQ    (F)(INDEX*8), ENTRY           \
	TESTL   DX, DX                        \
	JEQ     other                         \
	TAKE                                  \
	SOURCE                                \
	TESTL   BX, BX                        \
	CMOVQEQ ENTRY, CX                     \
	MOVUPS  (CX), X0                      \
	MOVUPS  X0, (OUT)                     \
	ADDQ    DX, OUT

// FOLLOW replaces the link in ENTRY by the entry in its subtable.
#define FOLLOW(table, indexBits) \
	MOVL    BITS, BX                         \
	ANDL    $((1<<const_maxCodeWidth)-1), BX \
	SHRL    $indexBits, BX                   \
	MOVWLZX (ENTRY), CX                      \
	ADDL    CX, BX                           \
	LEAQ    table(F)(BX*8), ENTRY

// func symbolsKernel(f *inflater, lastIn, lastOut *byte, repeats *[quickSize]repeat) (ok bool)
TEXT ·symbolsKernel(SB), NOSPLIT, $0-33
	MOVQ f+0(FP), F
	MOVQ lastIn+8(FP), LASTIN
	MOVQ lastOut+16(FP), LASTOUT
	MOVQ (inflater_in+bitReader_src)(F), IN
	ADDQ (inflater_in+bitReader_next)(F), IN
	MOVQ (inflater_in+bitReader_bits)(F), BITS
	MOVQ (inflater_in+bitReader_count)(F), COUNT
	MOVQ inflater_out(F), OUT
	MOVQ OUT, START
	ADDQ inflater_start(F), START
	ADDQ inflater_end(F), OUT
	MOVB $1, ok+32(FP)
	MOVL BITS, INDEX
	ANDL $((1<<const_mainBits)-1), INDEX

	// No more than 48 bits are taken after a refill, which leaves enough for the next index.
	PCALIGN $32
turn:
	CMPQ IN, LASTIN
	JHI  done
	CMPQ OUT, LASTOUT
	JHI  done
	REFILL
	QUICK
	QUICK
	JMP  turn

other:
	REFILL

dispatch:
	CMPB    const_kindAt(ENTRY), $const_kindLength
	JNE     notLength
	MOVBLZX const_widthAt(ENTRY), CX
	MOVWLZX (ENTRY), DX
	TAKE
	ADDL    BX, DX
	MOVL    BITS, BX
	ANDL    $((1<<const_distanceBits)-1), BX
	LEAQ    inflater_distances(F)(BX*8), ENTRY
	CMPB    const_kindAt(ENTRY), $const_kindDistance
	JNE     notDistance

match:
	MOVBLZX const_widthAt(ENTRY), CX
	TAKE
	SOURCE
	ADDQ    OUT, DX // where the match ends
	CMPL    BX, $const_quickSize
	JCS     near

far:
	MOVUPS (CX), X0
	MOVUPS X0, (OUT)
	MOVUPS 16(CX), X0
	MOVUPS X0, 16(OUT)
	ADDQ   $32, CX
	ADDQ   $32, OUT
	CMPQ   OUT, DX
	JCS    far
	MOVQ   DX, OUT
	JMP    turn

near:
	IMULL   $repeat__size, BX
	ADDQ    repeats+24(FP), BX
	MOVUPS  (CX), X0
	MOVUPS  repeat_from(BX), X1
	PSHUFB  X1, X0
	MOVBLZX repeat_step(BX), BX

again:
	MOVUPS X0, (OUT)
	MOVUPS X0, (OUT)(BX*1)
	LEAQ   (OUT)(BX*2), OUT
	CMPQ   OUT, DX
	JCS    again
	MOVQ   DX, OUT
	JMP    turn

notLength:
	MOVWLZX (ENTRY), DX
	CMPB    const_kindAt(ENTRY), $const_kindMatch
	JEQ     match
	CMPB    const_kindAt(ENTRY), $const_kindLink
	JNE     done
	FOLLOW(inflater_main, const_mainBits)
	CMPB    const_kindAt(ENTRY), $const_kindLiterals
	JNE     dispatch
	MOVBLZX const_widthAt(ENTRY), CX
	TAKE
	MOVBLZX (ENTRY), DX
	MOVB    DX, (OUT)
	INCQ    OUT
	JMP     turn

notDistance:
	CMPB const_kindAt(ENTRY), $const_kindLink
	JNE  invalid
	FOLLOW(inflater_distances, const_distanceBits)
	JMP  match

invalid:
	MOVB $0, ok+32(FP)

done:
	SUBQ (inflater_in+bitReader_src)(F), IN
	MOVQ IN, (inflater_in+bitReader_next)(F)
	MOVQ BITS, (inflater_in+bitReader_bits)(F)
	MOVQ COUNT, (inflater_in+bitReader_count)(F)
	SUBQ inflater_out(F), OUT
	MOVQ OUT, inflater_end(F)
	RET
