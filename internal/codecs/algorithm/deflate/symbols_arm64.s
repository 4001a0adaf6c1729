//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define F         R8  // the inflater, which starts with its main table
#define BITS      R9
#define COUNT     R10
#define LASTIN    R11
#define LASTOUT   R12
#define START     R13
#define ENTRY     R14 // its address
#define FIELDS    R15 // and its value
#define IN        R6
#define OUT       R7
#define INDEX     R0  // into the main table
#define DISTANCES R19
#define READER    R20
#define REPEATS   R21
#define ONES      R22

#define REFILL \
	MOVD (IN), R2         \
	LSL  COUNT, R2        \
	ORR  R2, BITS         \
	EOR  $63, COUNT, R2   \
	ADD  R2>>3, IN        \
	ORR  $56, COUNT

// TAKE drops the bits of ENTRY, whose width is in R2, and leaves its extra bits in R1.
// It finds the next index first, since the next step waits for nothing else.
#define TAKE \
	LSL  R2, ONES, R1                          \
	BIC  R1, BITS, R1                          \
	LSR  R2, BITS                              \
	AND  $((1<<const_mainBits)-1), BITS, INDEX \
	SUB  R2, COUNT                             \
	UBFX $(8*const_codeWidthAt), FIELDS, $8, R2 \
	LSR  R2, R1

// SOURCE turns the extra bits in R1 into a distance, and leaves in R2 where it leads.
#define SOURCE \
	UBFX $(8*const_distanceAt), FIELDS, $16, R2 \
	ADD  R2, R1                                 \
	SUB  R1, OUT, R2                            \
	CMP  START, R2                              \
	BLT  invalid

// QUICK decodes an entry that has a size. Literals have no distance, and are moved from the entry itself.
#define QUICK \
	MOVD  (F)(INDEX<<3), FIELDS              \
	ADD   INDEX<<3, F, ENTRY                 \
	UBFX  $(8*const_widthAt), FIELDS, $8, R2 \
	UBFX  $(8*const_sizeAt), FIELDS, $8, R3  \
	CBZ   R3, other                          \
	TAKE                                     \
	SOURCE                                   \
	CMP   $0, R1                             \
	CSEL  EQ, ENTRY, R2, R2                  \
	FMOVQ (R2), F0                           \
	FMOVQ F0, (OUT)                          \
	ADD   R3, OUT

// FOLLOW replaces the link in FIELDS by the entry in its subtable.
#define FOLLOW(table, indexBits) \
	UBFX $indexBits, BITS, $(const_maxCodeWidth-indexBits), R1 \
	ADD  FIELDS.UXTH, R1                                       \
	MOVD (table)(R1<<3), FIELDS

#define WIDTH UBFX $(8*const_widthAt), FIELDS, $8, R2
#define KIND  LSR $(8*const_kindAt), FIELDS, R4

// func symbolsKernel(f *inflater, lastIn, lastOut *byte, repeats *[quickSize]repeat) (ok bool)
TEXT ·symbolsKernel(SB), NOSPLIT, $0-33
	MOVD f+0(FP), F
	MOVD lastIn+8(FP), LASTIN
	MOVD lastOut+16(FP), LASTOUT
	MOVD repeats+24(FP), REPEATS
	ADD  $inflater_distances, F, DISTANCES
	ADD  $inflater_in, F, READER
	MOVD $-1, ONES
	MOVD bitReader_src(READER), R1
	MOVD bitReader_next(READER), IN
	ADD  R1, IN
	MOVD bitReader_bits(READER), BITS
	MOVD bitReader_count(READER), COUNT
	MOVD inflater_out(F), R1
	MOVD inflater_start(F), START
	MOVD inflater_end(F), OUT
	ADD  R1, START
	ADD  R1, OUT
	MOVD $1, R1
	MOVB R1, ok+32(FP)
	AND  $((1<<const_mainBits)-1), BITS, INDEX

	// No more than 48 bits are taken after a refill, which leaves enough for the next index.
turn:
	CMP LASTIN, IN
	BHI done
	CMP LASTOUT, OUT
	BHI done
	REFILL
	QUICK
	QUICK
	B   turn

other:
	REFILL
	KIND

dispatch:
	AND  $0xffff, FIELDS, R3
	CMP  $const_kindLength, R4
	BNE  notLength
	WIDTH
	TAKE
	ADD  R1, R3
	AND  $((1<<const_distanceBits)-1), BITS, R1
	MOVD (DISTANCES)(R1<<3), FIELDS
	KIND
	CMP  $const_kindDistance, R4
	BNE  notDistance

match:
	WIDTH
	TAKE
	SOURCE
	ADD OUT, R3 // where the match ends
	CMP $const_quickSize, R1
	BLO near

far:
	FMOVQ.P 16(R2), F0
	FMOVQ.P F0, 16(OUT)
	FMOVQ.P 16(R2), F0
	FMOVQ.P F0, 16(OUT)
	CMP     R3, OUT
	BLO     far
	MOVD    R3, OUT
	B       turn

near:
	MOVD  $repeat__size, R4
	MADD  R4, REPEATS, R1, R1
	FMOVQ (R2), F0
	FMOVQ repeat_from(R1), F1
	VTBL  V1.B16, [V0.B16], V0.B16
	MOVBU repeat_step(R1), R1

again:
	FMOVQ F0, (OUT)
	ADD   R1, OUT
	FMOVQ F0, (OUT)
	ADD   R1, OUT
	CMP   R3, OUT
	BLO   again
	MOVD  R3, OUT
	B     turn

notLength:
	CMP    $const_kindMatch, R4
	BEQ    match
	CMP    $const_kindLink, R4
	BNE    done
	FOLLOW(F, const_mainBits)
	KIND
	CMP    $const_kindLiterals, R4
	BNE    dispatch
	WIDTH
	TAKE
	MOVB.P FIELDS, 1(OUT)
	B      turn

notDistance:
	CMP $const_kindLink, R4
	BNE invalid
	FOLLOW(DISTANCES, const_distanceBits)
	B   match

invalid:
	MOVB ZR, ok+32(FP)

done:
	MOVD bitReader_src(READER), R1
	SUB  R1, IN
	MOVD IN, bitReader_next(READER)
	MOVD BITS, bitReader_bits(READER)
	MOVD COUNT, bitReader_count(READER)
	MOVD inflater_out(F), R1
	SUB  R1, OUT
	MOVD OUT, inflater_end(F)
	RET
