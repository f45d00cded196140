; The handler of SIGTRAP on x86-64 Linux. It takes a breakpoint away for good, and logs where it was.

declare ptr @signal(i32, ptr)
declare i32 @raise(i32)

define void @on_breakpoint(i32 %signal, ptr %details, ptr %context) {
entry:
  %counter = getelementptr i8, ptr %context, i64 168 ; uc_mcontext.gregs[REG_RIP]
  %after = load i64, ptr %counter
  %address = sub i64 %after, 1
  %offset = sub i64 %address, $start
  %is_inside = icmp ult i64 %offset, $size
  br i1 %is_inside, label %inside, label %foreign
inside:
  %in_file = add i64 %offset, $original
  %original.at = inttoptr i64 %in_file to ptr
  %original = load i8, ptr %original.at
  %is_ours = icmp ne i8 %original, -52
  br i1 %is_ours, label %ours, label %foreign
ours:
  %in_alias = add i64 %offset, $alias
  %code = inttoptr i64 %in_alias to ptr
  store i8 %original, ptr %code
  store i64 %address, ptr %counter
  %log = inttoptr i64 $log to ptr
  %earlier = atomicrmw add ptr %log, i32 1 monotonic
  %count = add i32 %earlier, 1
  %entry.at = getelementptr i32, ptr %log, i32 %count
  %in_library = sub i64 %address, $base
  %logged = trunc i64 %in_library to i32
  store i32 %logged, ptr %entry.at
  ret void
foreign: ; the code under test has trapped, and ends the process as it would have
  call ptr @signal(i32 %signal, ptr null)
  call i32 @raise(i32 %signal)
  ret void
}
