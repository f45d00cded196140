; Every opcode and every kind of constant. Each value has a name, so that LLVM's print of this file can be
; compared with its print of ours.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%pair = type { i8, [2 x i32] }
%"packed pair" = type <{ i8, %pair }>

@"größe" = internal unnamed_addr constant [4 x i8] c"a\22\\\00", align 1
@table = global %"packed pair" <{ i8 -1, %pair { i8 undef, [2 x i32] [i32 1, i32 poison] } }>, align 8
@floats = private global { half, float, float, double, fp128 } { half 0xH7C01, float 0x7FF4000020000000, float -2.5, double 1.0e+300, fp128 0xL00000000000000013FFF000000000000 }, align 16
@wide = weak global i200 -803469022129495137770981046170581301261101496891396417650688, align 16
@local = thread_local global <2 x i1> <i1 true, i1 false>, align 1
@links = global [3 x ptr] [ptr null, ptr getelementptr inbounds (i8, ptr @table, i64 1), ptr blockaddress(@control, %last)], align 8
@distance = global i64 sub (i64 ptrtoint (ptr @table to i64), i64 ptrtoint (ptr @wide to i64)), align 8

define i32 @integers(i32 noundef %a, i8 signext range(i8 -3, 9) %b) noinline {
entry:
  %wide = sext i8 %b to i32
  %zero = zext nneg i8 %b to i32
  %sum = add nuw nsw i32 %a, %wide
  %difference = sub i32 %sum, %zero
  %product = mul i32 %difference, 3
  %q = sdiv exact i32 %product, 3
  %uq = udiv i32 %q, 2
  %r = srem i32 %uq, -7
  %ur = urem i32 %r, 5
  %and = and i32 %ur, 6
  %or = or disjoint i32 %and, 1
  %xor = xor i32 %or, -1
  %shl = shl i32 %xor, 2
  %lshr = lshr i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %narrow = trunc nsw i32 %ur to i11
  %less = icmp samesign ult i11 %narrow, 3
  %frozen = freeze i1 %less
  %chosen = select i1 %frozen, i32 %ashr, i32 %a
  %real = call fastcc double @reals(float 1.5)
  %lane = tail call i16 @lanes(<2 x i16> <i16 1, i16 2>)
  call void (ptr, ...) @memory(ptr nonnull align 4 @table, i32 %a)
  %count = call i32 @llvm.ctlz.i32(i32 %chosen, i1 false)
  %result = call i32 @control(i32 %count)
  ret i32 %result
}

define internal fastcc double @reals(float nofpclass(nan) %x) {
entry:
  %negative = fneg float %x
  %sum = fadd fast float %negative, 0x3FB99999A0000000
  %difference = fsub nnan nsz float %sum, %x
  %product = fmul float %difference, %x
  %quotient = fdiv float %product, 2.0
  %rest = frem float %quotient, %x
  %unordered = fcmp uno float %rest, 0.0
  %short = fptrunc float %rest to half
  %signed = fptosi half %short to i8
  %unsigned = fptoui half %short to i16
  %one = sitofp i8 %signed to float
  %other = uitofp i16 %unsigned to double
  %long = fpext float %one to double
  ret double %long
}

define internal i16 @lanes(<2 x i16> %v) {
entry:
  %inserted = insertelement <2 x i16> %v, i16 7, i64 1
  %shuffled = shufflevector <2 x i16> %inserted, <2 x i16> zeroinitializer, <4 x i32> <i32 1, i32 poison, i32 2, i32 0>
  %bits = bitcast <2 x i16> %v to float
  %lane = extractelement <4 x i16> %shuffled, i32 0
  %whole = insertvalue { i16, [1 x i16] } zeroinitializer, i16 %lane, 1, 0
  %member = extractvalue { i16, [1 x i16] } %whole, 1, 0
  ret i16 %member
}

define internal void @memory(ptr dereferenceable(4) %p, ...) {
entry:
  %list = alloca ptr, i32 3, align 16
  %slot = alloca %pair, align 4
  call void @llvm.va_start.p0(ptr %list)
  %extra = va_arg ptr %list, i32
  %field = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1, i64 1
  %address = ptrtoint ptr %field to i64
  %same = inttoptr i64 %address to ptr
  store atomic volatile i32 %extra, ptr %same release, align 4
  %byte = load i8, ptr %p, align 1, !range !0
  %old = atomicrmw umax ptr %field, i32 9 monotonic, align 4
  %swapped = cmpxchg weak ptr %field, i32 9, i32 %old acq_rel acquire, align 4
  fence seq_cst
  ret void
}

define internal i32 @control(i32 %x) {
entry:
  switch i32 %x, label %join [
    i32 -1, label %never
    i32 2, label %join
    i32 3, label %test
  ]
test:
  br i1 true, label %join, label %never
never:
  unreachable
join:
  %merged = phi i32 [ 1, %entry ], [ 1, %entry ], [ %x, %test ]
  indirectbr ptr blockaddress(@control, %last), [label %last, label %never]
last:
  ret i32 %merged
}

declare void @llvm.va_start.p0(ptr)
declare i32 @llvm.ctlz.i32(i32, i1)

!0 = !{i8 -1, i8 1}

; run: @integers(40, 2) == 1
