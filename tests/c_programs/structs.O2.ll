; ModuleID = 'structs.c'
source_filename = "structs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Node = type { %struct.Box, ptr }
%struct.Box = type { [2 x %struct.Point], i64, [12 x i8] }
%struct.Point = type { i16, i16 }

@.str = private unnamed_addr constant [18 x i8] c"%s %ld %ld %d %x\0A\00", align 1
@.str.1 = private unnamed_addr constant [12 x i8] c"box ?\00\00\00\00\00\00\00", align 1

; Function Attrs: nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  %1 = alloca %struct.Node, align 8
  %2 = getelementptr inbounds nuw i8, ptr %1, i64 32
  %3 = tail call noalias dereferenceable_or_null(40) ptr @malloc(i64 noundef 40) #7
  call fastcc void @make_box(ptr dead_on_unwind writable sret(%struct.Box) align 8 %1, i32 131071, i32 65539, i8 noundef signext 98)
  store ptr null, ptr %2, align 8, !tbaa !8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %3, ptr noundef nonnull align 8 dereferenceable(40) %1, i64 40, i1 false), !tbaa.struct !14
  %4 = tail call noalias dereferenceable_or_null(40) ptr @malloc(i64 noundef 40) #7
  call fastcc void @make_box(ptr dead_on_unwind writable sret(%struct.Box) align 8 %1, i32 131070, i32 262150, i8 noundef signext 99)
  store ptr %3, ptr %2, align 8, !tbaa !8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %4, ptr noundef nonnull align 8 dereferenceable(40) %1, i64 40, i1 false), !tbaa.struct !14
  %5 = tail call noalias dereferenceable_or_null(40) ptr @malloc(i64 noundef 40) #7
  call fastcc void @make_box(ptr dead_on_unwind writable sret(%struct.Box) align 8 %1, i32 131069, i32 589833, i8 noundef signext 100)
  store ptr %4, ptr %2, align 8, !tbaa !8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %5, ptr noundef nonnull align 8 dereferenceable(40) %1, i64 40, i1 false), !tbaa.struct !14
  %6 = tail call noalias dereferenceable_or_null(40) ptr @malloc(i64 noundef 40) #7
  call fastcc void @make_box(ptr dead_on_unwind writable sret(%struct.Box) align 8 %1, i32 131068, i32 1048588, i8 noundef signext 101)
  store ptr %5, ptr %2, align 8, !tbaa !8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %6, ptr noundef nonnull align 8 dereferenceable(40) %1, i64 40, i1 false), !tbaa.struct !14
  br label %7

7:                                                ; preds = %0, %7
  %8 = phi ptr [ %10, %7 ], [ %6, %0 ]
  %9 = getelementptr inbounds nuw i8, ptr %8, i64 32
  %10 = load ptr, ptr %9, align 8, !tbaa !8
  %11 = getelementptr inbounds nuw i8, ptr %8, i64 8
  %12 = load i64, ptr %11, align 8, !tbaa !18
  %13 = trunc i64 %12 to i32
  %14 = mul i32 %13, -1640531527
  %15 = add i32 %14, 64000
  %16 = and i32 %15, 65504
  %17 = and i32 %14, -65505
  %18 = or disjoint i32 %16, %17
  %19 = getelementptr inbounds nuw i8, ptr %8, i64 16
  %20 = tail call fastcc i64 @doubled_area(ptr noundef nonnull byval(%struct.Box) align 8 %8)
  %21 = ashr i32 %14, 16
  %22 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, ptr noundef nonnull %19, i64 noundef %20, i64 noundef %12, i32 noundef %21, i32 noundef %18)
  tail call void @free(ptr noundef nonnull %8) #8
  %23 = icmp eq ptr %10, null
  br i1 %23, label %24, label %7, !llvm.loop !19

24:                                               ; preds = %7
  ret i32 0
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define internal fastcc void @make_box(ptr dead_on_unwind noalias nonnull writable writeonly sret(%struct.Box) align 8 captures(none) initializes((0, 32)) %0, i32 range(i32 65536, 131072) %1, i32 %2, i8 noundef signext %3) unnamed_addr #2 {
  %5 = trunc i32 %1 to i16
  store i16 %5, ptr %0, align 8, !tbaa !21
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 2
  store i16 1, ptr %6, align 2, !tbaa !21
  %7 = getelementptr inbounds nuw i8, ptr %0, i64 4
  store i32 %2, ptr %7, align 4
  %8 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %9 = shl i32 %2, 16
  %10 = ashr exact i32 %9, 16
  %11 = shl i32 %1, 16
  %12 = ashr exact i32 %11, 16
  %13 = sub nsw i32 %10, %12
  %14 = sext i32 %13 to i64
  %15 = ashr i32 %2, 16
  %16 = add nsw i32 %15, -1
  %17 = sext i32 %16 to i64
  %18 = mul nsw i64 %14, %17
  store i64 %18, ptr %8, align 8, !tbaa !23
  %19 = getelementptr inbounds nuw i8, ptr %0, i64 16
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(12) %19, ptr noundef nonnull align 1 dereferenceable(12) @.str.1, i64 12, i1 false), !tbaa.struct !24
  %20 = getelementptr inbounds nuw i8, ptr %0, i64 28
  store i32 0, ptr %20, align 4
  %21 = getelementptr inbounds nuw i8, ptr %0, i64 20
  store i8 %3, ptr %21, align 4, !tbaa !15
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #4

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) uwtable
define internal fastcc range(i64 -9223372036854775808, 9223372036854775807) i64 @doubled_area(ptr noundef readonly byval(%struct.Box) align 8 captures(none) %0) unnamed_addr #5 {
  %2 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %3 = load i64, ptr %2, align 8, !tbaa !23
  %4 = shl nsw i64 %3, 1
  ret i64 %4
}

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #6

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nounwind allocsize(0) }
attributes #8 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{!9, !12, i64 32}
!9 = !{!"Node", !10, i64 0, !12, i64 32}
!10 = !{!"", !6, i64 0, !11, i64 8, !6, i64 16}
!11 = !{!"long", !6, i64 0}
!12 = !{!"p1 _ZTS4Node", !13, i64 0}
!13 = !{!"any pointer", !6, i64 0}
!14 = !{i64 0, i64 8, !15, i64 8, i64 8, !16, i64 16, i64 12, !15, i64 32, i64 8, !17}
!15 = !{!6, !6, i64 0}
!16 = !{!11, !11, i64 0}
!17 = !{!12, !12, i64 0}
!18 = !{!9, !11, i64 8}
!19 = distinct !{!19, !20}
!20 = !{!"llvm.loop.mustprogress"}
!21 = !{!22, !22, i64 0}
!22 = !{!"short", !6, i64 0}
!23 = !{!10, !11, i64 8}
!24 = !{i64 0, i64 12, !15}
