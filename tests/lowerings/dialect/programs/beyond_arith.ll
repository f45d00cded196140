; What the dialect IR has no single operation for.
%pair = type { i32, i64 }
@count = global i32 5
@cells = global [4 x i16] [i16 1, i16 2, i16 3, i16 4]
@labels = internal constant [2 x ptr] [ptr blockaddress(@jump, %one), ptr blockaddress(@jump, %two)]
@places = internal constant { i8, <2 x ptr> } { i8 1, <2 x ptr> <ptr getelementptr (i16, ptr @cells, i64 3), ptr @cells> }
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]

define internal void @start() {
  atomicrmw add ptr @count, i32 2 seq_cst
  fence seq_cst
  ret void
}
define { i32, i1 } @exchange(i32 %expected) {
  %r = cmpxchg ptr @count, i32 %expected, i32 40 seq_cst seq_cst
  ret { i32, i1 } %r
}
define i32 @jump(i64 %which) {
  %slot = getelementptr ptr, ptr @labels, i64 %which
  %label = load ptr, ptr %slot
  indirectbr ptr %label, [label %one, label %two]
one:
  br label %two
two:
  %r = phi i32 [ 1, %one ], [ 2, %0 ]
  ret i32 %r
}
define i8 @wide_switch(i128 %key) {
entry:
  switch i128 %key, label %other [ i128 18446744073709551616, label %end
                                   i128 1, label %end ]
other:
  br label %end
end:
  %r = phi i8 [ 1, %entry ], [ 1, %entry ], [ 0, %other ]
  ret i8 %r
}
define internal void @spoil(ptr byval(%pair) %copy) {
  store i32 0, ptr %copy
  ret void
}
define i32 @by_value(i32 %x) {
  %original = alloca %pair
  store i32 %x, ptr %original
  call void @spoil(ptr byval(%pair) %original)
  %r = load i32, ptr %original
  ret i32 %r
}
define <2 x i16> @masked(<2 x i1> %mask) {
  %slot = getelementptr { i8, <2 x ptr> }, ptr @places, i32 0, i32 1
  %places = load <2 x ptr>, ptr %slot
  %seen = call <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr> %places, i32 2, <2 x i1> %mask, <2 x i16> <i16 8, i16 9>)
  call void @llvm.masked.store.v2i16.p0(<2 x i16> %seen, ptr @cells, i32 2, <2 x i1> %mask)
  ret <2 x i16> %seen
}
define internal i64 @second(i32 %first, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start(ptr %list)
  %copy = alloca [24 x i8], align 8
  call void @llvm.va_copy(ptr %copy, ptr %list)
  %r = va_arg ptr %copy, i64
  call void @llvm.va_end(ptr %copy)
  call void @llvm.va_end(ptr %list)
  ret i64 %r
}
define i64 @variadic(i64 %x) {
  %r = call i64 (i32, ...) @second(i32 0, i64 %x)
  ret i64 %r
}
define internal i64 @double(i64 %x) {
  %r = add i64 %x, %x
  ret i64 %r
}
define i64 @tail(i64 %x) {
  %r = musttail call i64 @double(i64 %x)
  ret i64 %r
}
define <2 x i8> @scratch(i16 %x, i32 %size) {
  %saved = call ptr @llvm.stacksave()
  %bytes = alloca i8, i32 %size
  %is_roomy = icmp ugt i32 %size, 3
  call void @llvm.assume(i1 %is_roomy)
  call void @llvm.memset.p0.i32(ptr %bytes, i8 7, i32 %size, i1 false)
  store i16 %x, ptr %bytes, align 1
  %next = getelementptr i8, ptr %bytes, i32 1
  call void @llvm.memmove.p0.p0.i32(ptr %bytes, ptr %next, i32 2, i1 false)
  %word = load i16, ptr %bytes, align 1
  call void @llvm.stackrestore(ptr %saved)
  %r = bitcast i16 %word to <2 x i8>
  ret <2 x i8> %r
}
define i32 @saturate(float %x) {
  %r = call i32 @llvm.fptosi.sat.i32.f32(float %x)
  ret i32 %r
}
define void @stop() {
  call void @llvm.trap()
  unreachable
}
; run: @exchange(5) == 7, 0
; run: @exchange(7) == 7, 1
; run: @jump(0) == 1
; run: @jump(1) == 2
; run: @wide_switch(0x10000000000000000) == 1
; run: @wide_switch(0) == 0
; run: @by_value(3) == 3
; run: @masked(<0, 1>) == <8, 1>
; run: @masked(<1, 0>) == <4, 9>
; run: @variadic(-6) == -6
; run: @tail(4) == 8
; run: @scratch(0x0201, 4) == <2, 7>
; run: @saturate(inf) == 0x7fffffff
; run: @stop() == trap(abort)
