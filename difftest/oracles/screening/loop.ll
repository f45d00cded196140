; Calls a function on row after row of a screen, and writes each call's digest. `loop.py` has the arguments.

%Copy = type { ptr, ptr, i64, i64 } ; to, from, bytes, and how far `from` moves with each row

@before_the_call = internal global [64 x i64] zeroinitializer, align 16
@is_calling = internal global i1 false
@row = internal global i64 0
@stops = internal global i64 0

declare ptr @memcpy(ptr, ptr, i64)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare void @_exit(i32) noreturn
declare <16 x i32> @llvm.fshl.v16i32(<16 x i32>, <16 x i32>, <16 x i32>)

define void @on_fault() {
  %is_calling = load volatile i1, ptr @is_calling
  br i1 %is_calling, label %back, label %out
back:
  call void @_longjmp(ptr @before_the_call, i32 1)
  unreachable
out:
  call void @_exit(i32 1)
  unreachable
}

define void @screen(ptr %callee, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %error_mask, ptr %trap,
                    ptr %before, ptr %after, ptr %output, i64 %bytes, i32 %most_nan, ptr %digests, i64 %rows,
                    i64 %most_stops) {
entry:
  store volatile i64 0, ptr @row
  store volatile i64 0, ptr @stops
  %jumped = call i32 @_setjmp(ptr @before_the_call) returns_twice
  %has_faulted = icmp ne i32 %jumped, 0
  br i1 %has_faulted, label %stopped, label %call
call:
  %row = load volatile i64, ptr @row
  call void @copy(ptr %before, i64 %row)
  store i64 0, ptr %trap
  store volatile i1 true, ptr @is_calling
  %returned = call i64 %callee(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e)
  %error = and i64 %returned, %error_mask
  %trapped = load i64, ptr %trap
  %failure = or i64 %error, %trapped
  %has_failed = icmp ne i64 %failure, 0
  br i1 %has_failed, label %stopped, label %ended
ended:
  call void @copy(ptr %after, i64 0)
  %digest = call <16 x i8> @digest(ptr %output, i64 %bytes, i32 %most_nan)
  br label %note
stopped:
  %earlier = load volatile i64, ptr @stops
  %stops = add i64 %earlier, 1
  store volatile i64 %stops, ptr @stops
  br label %note
note:
  %noted = phi <16 x i8> [ %digest, %ended ], [ ${stopped}, %stopped ]
  %so_far = phi i64 [ 0, %ended ], [ %stops, %stopped ]
  store volatile i1 false, ptr @is_calling
  %this = load volatile i64, ptr @row
  %place = getelementptr <16 x i8>, ptr %digests, i64 %this
  store <16 x i8> %noted, ptr %place, align 1
  %next = add i64 %this, 1
  store volatile i64 %next, ptr @row
  %has_rows = icmp ult i64 %next, %rows
  %has_patience = icmp ult i64 %so_far, %most_stops
  %goes_on = and i1 %has_rows, %has_patience
  br i1 %goes_on, label %call, label %done
done:
  ret void
}

; The list ends with a null.
define internal void @copy(ptr %list, i64 %row) {
entry:
  br label %next
next:
  %item = phi ptr [ %list, %entry ], [ %following, %one ]
  %copy = load %Copy, ptr %item
  %to = extractvalue %Copy %copy, 0
  %is_end = icmp eq ptr %to, null
  br i1 %is_end, label %done, label %one
one:
  %first = extractvalue %Copy %copy, 1
  %bytes = extractvalue %Copy %copy, 2
  %step = extractvalue %Copy %copy, 3
  %offset = mul i64 %step, %row
  %from = getelementptr i8, ptr %first, i64 %offset
  call ptr @memcpy(ptr %to, ptr %from, i64 %bytes)
  %following = getelementptr %Copy, ptr %item, i64 1
  br label %next
done:
  ret void
}

; Byte N is a hash of every 16th word from the Nth. The sign and the payload of a NaN are open, so all words
; that may be a float's NaN count as one. So do those before them, which may be the lower half of a double's.
define internal <16 x i8> @digest(ptr %output, i64 %bytes, i32 %most_nan) {
entry:
  %one_most = insertelement <16 x i32> zeroinitializer, i32 %most_nan, i32 0
  %most = shufflevector <16 x i32> %one_most, <16 x i32> zeroinitializer, <16 x i32> zeroinitializer
  br label %block
block:
  %at = phi i64 [ 0, %entry ], [ %next, %block ]
  %hash = phi <16 x i32> [ zeroinitializer, %entry ], [ %mixed, %block ]
  %place = getelementptr i8, ptr %output, i64 %at
  %words = load <16 x i32>, ptr %place, align 1
  %magnitude = and <16 x i32> %words, ${magnitude}
  %is_above = icmp sgt <16 x i32> %magnitude, ${float_infinity}
  %is_below = icmp sle <16 x i32> %magnitude, %most
  %is_no_infinity = icmp ne <16 x i32> %magnitude, ${double_infinity}
  %is_between = and <16 x i1> %is_above, %is_below
  %is_nan = and <16 x i1> %is_between, %is_no_infinity
  %nans = sext <16 x i1> %is_nan to <16 x i32>
  %lower_halves = shufflevector <16 x i32> %nans, <16 x i32> zeroinitializer, <16 x i32> ${upper_halves}
  %open = or <16 x i32> %nans, %lower_halves
  %is_open = icmp ne <16 x i32> %open, zeroinitializer
  %closed = select <16 x i1> %is_open, <16 x i32> ${float_nan}, <16 x i32> %words
  %sum = add <16 x i32> %hash, %closed
  %turned = call <16 x i32> @llvm.fshl.v16i32(<16 x i32> %sum, <16 x i32> %sum, <16 x i32> ${turn})
  %mixed = mul <16 x i32> %turned, ${multiplier}
  %next = add i64 %at, 64
  %has_more = icmp ult i64 %next, %bytes
  br i1 %has_more, label %block, label %done
done:
  %top = lshr <16 x i32> %mixed, ${top_byte}
  %odd = or <16 x i32> %top, ${one}
  %digest = trunc <16 x i32> %odd to <16 x i8>
  ret <16 x i8> %digest
}
