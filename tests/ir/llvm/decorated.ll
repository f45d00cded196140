; What a module may say beside its instructions, and the instructions that everything.ll cannot run.
source_filename = "decorated.cc"
target datalayout = "E-p:32:32-p3:16:16-i64:64-a:0:32-n32"
target triple = "armebv7-unknown-linux-gnueabi"

module asm ".globl \22odd\22"

%unknown = type opaque
%pair = type { i8, i64 }

$shared = comdat any
$group = comdat largest

@table = linkonce_odr dso_local unnamed_addr constant { [2 x ptr] } { [2 x ptr] [ptr null, ptr @shared] }, comdat($group), align 4, !type !0, !type !1
@slot = global ptr getelementptr inbounds inrange(-4, 4) ({ [2 x ptr] }, ptr @table, i32 0, i32 0, i32 1)
@far = hidden thread_local(initialexec) local_unnamed_addr addrspace(3) externally_initialized global i16 1, section ".far", partition "p", no_sanitize_address
@near = global ptr addrspacecast (ptr addrspace(3) @far to ptr), align 4 #2
@outside = external dllimport global %unknown
@floats = global { bfloat, x86_fp80 } { bfloat 0xR3FC0, x86_fp80 0xKC000A000000000000001 }
@direct = global ptr dso_local_equivalent @shared
@lane = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @near to i64) to <2 x i32>), i32 1)
@llvm.used = appending global [1 x ptr] [ptr @other_name], section "llvm.metadata"

@other_name = weak_odr protected alias void (), ptr @shared
@middle = internal alias i8, getelementptr (i8, ptr @floats, i32 2)

define linkonce_odr void @shared() local_unnamed_addr #0 section ".text.x" comdat align 8 gc "erlang" prefix i32 7 !prof !2 {
entry:
  ret void
}

define noalias noundef ptr @promises(ptr noalias readonly captures(address_is_null, ret: address, provenance) returned %p, ptr nocapture writable initializes((-2, 0), (4, 8)) dereferenceable(8) "key"="a b" %q, ptr byref(%pair) %r, ptr nest %s) #1 {
entry:
  %cell = alloca inalloca %pair
  tail call void @llvm.experimental.noalias.scope.decl(metadata !3)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 4), "nonnull"(ptr %q) ]
  br label %loop

loop:
  %n = load atomic i64, ptr %p syncscope("singlethread") acquire, align 8, !tbaa !6, !range !9, !alias.scope !3
  store i64 %n, ptr %q, !noalias !3, !own !10
  %old = atomicrmw fmaximum ptr %q, float 1.0 syncscope("agent") monotonic
  fence syncscope("singlethread") release
  %there = addrspacecast ptr %q to ptr addrspace(3)
  %address = ptrtoaddr ptr addrspace(3) %there to i16
  call void @llvm.memset.p3.i16(ptr addrspace(3) align 2 %there, i8 0, i16 %address, i1 false)
  %again = icmp eq <2 x i16> splat (i16 3), zeroinitializer
  br i1 false, label %loop, label %done, !prof !12, !llvm.loop !13

done:
  ret ptr %p
}

define arm_aapcs_vfpcc i32 @throws(ptr %callee) argmemonly readonly personality ptr @personality {
entry:
  %got = invoke cc 10 range(i32 0, 9) i32 %callee(i8 zeroext 1) nobuiltin [ "deopt"(i32 1) ] to label %fine unwind label %pad, !callees !15

fine:
  %copy = callbr i32 asm sideeffect "b $2", "=r,r,!i"(i32 %got) to label %end [label %end]

end:
  ret i32 %copy

pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @outside filter [1 x ptr] [ptr null]
  resume { ptr, i32 } %caught
}

declare i32 @personality(...)
declare noalias ptr @allocate(i32, i32 allocalign) allockind("alloc,aligned") allocsize(0) uwtable(sync)
declare void @llvm.experimental.noalias.scope.decl(metadata)

attributes #0 = { noinline optnone alignstack=16 "target-features"="+neon" "quote\22d" }
attributes #1 = { mustprogress willreturn memory(read, argmem: readwrite, errnomem: none) }
attributes #2 = { "data-section"="x" }

!llvm.module.flags = !{!16, !17}
!own.list = !{!10}

!0 = !{i64 0, !"A"}
!1 = !{i64 4, !"B"}
!2 = !{!"function_entry_count", i64 3}
!3 = !{!4}
!4 = distinct !{!4, !5, !"scope"}
!5 = distinct !{!5}
!6 = !{!7, !7, i64 0}
!7 = !{!"long", !8, i64 0}
!8 = !{!"root"}
!9 = !{i64 0, i64 5, i64 9, i64 12}
!10 = !{!11, null, !{!"inner\00"}}
!11 = !{!10, float 1.5}
!12 = !{!"branch_weights", i32 1, i32 9}
!13 = distinct !{!13, !14}
!14 = !{!"llvm.loop.mustprogress"}
!15 = !{ptr @throws}
!16 = !{i32 1, !"wchar_size", i32 4}
!17 = !{i32 8, !"PIC Level", i32 2}
