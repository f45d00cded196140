; Seeds with syntax that the generators never write. Each paragraph is a module.

source_filename = "a.c"
target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
$g = comdat any
@g = weak dso_local thread_local(localexec) addrspace(0) global i32 u0xFF, section "s", comdat, align 8, !note !0
@llvm.used = appending global [1 x ptr] [ptr @g]
!0 = distinct !{!0}

@g = global [2 x i32] [i32 1, i32 s0x8]
@p = global ptr getelementptr inbounds ([2 x i32], ptr @g, i64 0, i64 1)
@d = global i32 trunc (i64 sub (i64 ptrtoint (ptr @p to i64), i64 ptrtoint (ptr @g to i64)) to i32)
@q = global i8* bitcast ([2 x i32]* @g to i8*)
@r = global ptr inttoptr (i64 8 to ptr)

%pair = type <{ i8, %inner }>
%inner = type { [2 x i8], %pair* }
%hidden = type opaque
@v = private unnamed_addr constant %pair <{ i8 1, %inner { [2 x i8] c"a\00", ptr null } }>
@e = external global %hidden
@s = global <4 x half> splat (half 0xH3C00)
@q = global { fp128, float } { fp128 0xL00000000000000003FFF000000000000, float 1.5e+00 }

@a = global ptr blockaddress(@f, %b)
define void @f(ptr %p) {
  indirectbr ptr %p, [label %b, label %"c d"]
b:
  br label %"c d"
"c d":
  ret void
}

define range(i8 0, 9) i8 @f(ptr align(4) dereferenceable(8) captures(none) %p, float nofpclass(nan inf) %x, i8 returned %r) #0 {
  %v = load i8, ptr %p, !range !0, !noundef !1
  %q = load ptr, ptr %p, align 4, !nonnull !1, !align !2, !dereferenceable_or_null !2
  ret i8 %r
}
attributes #0 = { noinline uwtable(sync) memory(read, argmem: write) "no-builtins" "wasm-x"="y" "denormal-fp-math"="ieee" }
!0 = !{i8 0, i8 2, i8 4, i8 6}
!1 = !{}
!2 = !{i64 8}

declare fastcc void @g(ptr sret({ i8 }), ptr byval([2 x i8]) align 2, i1 zeroext) noreturn
define void @f(ptr %p) personality ptr @f {
  tail call fastcc void @g(ptr sret({ i8 }) %p, ptr byval([2 x i8]) align 2 %p, i1 zeroext true) nounwind
  unreachable
}

define i32 @f(ptr %p, float %x) {
  %a = atomicrmw volatile add ptr %p, i32 1 syncscope("singlethread") seq_cst, align 4
  %b = atomicrmw fadd ptr %p, float %x monotonic
  %c = cmpxchg weak ptr %p, i32 %a, i32 2 acq_rel acquire, align 4
  %d = extractvalue { i32, i1 } %c, 0
  store atomic i32 %d, ptr %p release, align 4
  %e = load atomic i32, ptr %p unordered, align 4
  fence seq_cst
  ret i32 %e
}

declare i32 @printf(ptr, ...)
define i32 @f(i32 %n, ...) {
  %list = alloca [24 x i8], i32 %n, align 16, addrspace(0)
  call void @llvm.va_start(ptr %list)
  %a = va_arg ptr %list, i32
  %b = call i32 @printf(ptr %list, i32 %a)
  %c = call i32 (ptr, ...) @printf(ptr %list)
  ret i32 %b
}

define <2 x i32> @f(ptr %p, <2 x i1> %m) {
  %s = alloca i32
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  call void @llvm.dbg.value(metadata ptr %p, metadata !0, metadata !DIExpression())
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %m, <2 x i32> poison)
  %w = call <2 x i32> @llvm.unheard.of(<2 x i32> %v)
  %x = shufflevector <2 x i32> %v, <2 x i32> %w, <2 x i32> <i32 3, i32 poison>
  ret <2 x i32> %x
}

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @c, ptr null }]
define internal void @c() {
  ret void
}
define { i8, <2 x float> } @"f g"(i8 %0, <2 x float> %1) {
  %3 = insertvalue { i8, <2 x float> } undef, <2 x float> %1, 1
  switch i8 %0, label %4 [ i8 1, label %4 ]
4:
  %5 = phi { i8, <2 x float> } [ %3, %2 ], [ %3, %2 ]
  ret { i8, <2 x float> } %5
}
; run: @"f g"(-1, <1.5, 0x7fc00000>) == 0, <inf, -0.0>
; run: @"f g"(1, <0, 1e3>) == trap(unreachable)
