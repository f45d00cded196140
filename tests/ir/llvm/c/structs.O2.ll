; ModuleID = 'structs.c'
source_filename = "structs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.box = type { %struct.point, %struct.point, [9 x i8] }
%struct.point = type { i16, i64 }

@.str.1 = private unnamed_addr constant [6 x i8] c"large\00", align 1
@.str.2 = private unnamed_addr constant [6 x i8] c"small\00", align 1
@.str.3 = private unnamed_addr constant [4 x i8] c"red\00", align 1
@.str.4 = private unnamed_addr constant [6 x i8] c"green\00", align 1
@.str.5 = private unnamed_addr constant [5 x i8] c"blue\00", align 1
@.str.6 = private unnamed_addr constant [5 x i8] c"cyan\00", align 1
@.str.7 = private unnamed_addr constant [5 x i8] c"none\00", align 1
@.str.8 = private unnamed_addr constant [26 x i8] c"%s %d %ld %u %d %d %s %d\0A\00", align 1
@.str.9 = private unnamed_addr constant [7 x i8] c"medium\00", align 1
@switch.table.colour.rel = private unnamed_addr constant [4 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.3 to i64), i64 ptrtoint (ptr @switch.table.colour.rel to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.4 to i64), i64 ptrtoint (ptr @switch.table.colour.rel to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.5 to i64), i64 ptrtoint (ptr @switch.table.colour.rel to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @.str.6 to i64), i64 ptrtoint (ptr @switch.table.colour.rel to i64)) to i32)], align 4

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) uwtable
define dso_local { i16, i64 } @middle(ptr noundef readonly byval(%struct.box) align 8 captures(none) %0) local_unnamed_addr #0 {
  %2 = load i16, ptr %0, align 8, !tbaa !8
  %3 = sext i16 %2 to i32
  %4 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %5 = load i16, ptr %4, align 8, !tbaa !13
  %6 = sext i16 %5 to i32
  %7 = add nsw i32 %6, %3
  %8 = sdiv i32 %7, 2
  %9 = trunc nsw i32 %8 to i16
  %10 = getelementptr inbounds nuw i8, ptr %0, i64 8
  %11 = load i64, ptr %10, align 8, !tbaa !14
  %12 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %13 = load i64, ptr %12, align 8, !tbaa !15
  %14 = add nsw i64 %13, %11
  %15 = sdiv i64 %14, 2
  %16 = insertvalue { i16, i64 } poison, i16 %9, 0
  %17 = insertvalue { i16, i64 } %16, i64 %15, 1
  ret { i16, i64 } %17
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define dso_local void @grown(ptr dead_on_unwind noalias writable writeonly sret(%struct.box) align 8 captures(none) initializes((0, 2), (8, 48)) %0, i16 %1, i64 %2, i32 noundef %3) local_unnamed_addr #2 {
  store i16 %1, ptr %0, align 8, !tbaa !16
  %5 = getelementptr inbounds nuw i8, ptr %0, i64 8
  store i64 %2, ptr %5, align 8, !tbaa !17
  %6 = getelementptr inbounds nuw i8, ptr %0, i64 16
  %7 = trunc i32 %3 to i16
  %8 = add i16 %1, %7
  store i16 %8, ptr %6, align 8, !tbaa !18
  %9 = getelementptr inbounds nuw i8, ptr %0, i64 18
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 2 dereferenceable(6) %9, i8 0, i64 6, i1 false)
  %10 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %11 = sext i32 %3 to i64
  %12 = add nsw i64 %2, %11
  store i64 %12, ptr %10, align 8, !tbaa !19
  %13 = getelementptr inbounds nuw i8, ptr %0, i64 32
  %14 = icmp sgt i32 %3, 5
  %15 = select i1 %14, ptr @.str.1, ptr @.str.2
  %16 = getelementptr inbounds nuw i8, ptr %0, i64 38
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 2 dereferenceable(10) %16, i8 0, i64 10, i1 false)
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(6) %13, ptr noundef nonnull align 1 dereferenceable(6) %15, i64 6, i1 false) #12
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local noundef nonnull ptr @colour(i32 noundef %0) local_unnamed_addr #4 {
  %2 = icmp ult i32 %0, 4
  br i1 %2, label %3, label %7

3:                                                ; preds = %1
  %4 = zext nneg i32 %0 to i64
  %5 = shl i64 %4, 2
  %6 = call ptr @llvm.load.relative.i64(ptr @switch.table.colour.rel, i64 %5)
  br label %7

7:                                                ; preds = %1, %3
  %8 = phi ptr [ %6, %3 ], [ @.str.7, %1 ]
  ret ptr %8
}

; Function Attrs: nounwind uwtable
define dso_local i32 @main() local_unnamed_addr #5 {
  %1 = alloca %struct.box, align 8
  %2 = getelementptr inbounds nuw i8, ptr %1, i64 32
  br label %3

3:                                                ; preds = %0, %3
  %4 = phi i64 [ 0, %0 ], [ %30, %3 ]
  %5 = phi ptr [ null, %0 ], [ %27, %3 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #12
  %6 = trunc nuw nsw i64 %4 to i32
  %7 = trunc i64 %4 to i16
  %8 = sub nsw i16 0, %7
  %9 = mul nuw nsw i64 %4, 10000000000
  %10 = trunc i64 %4 to i32
  %11 = mul i32 %10, 3
  call void @grown(ptr dead_on_unwind nonnull writable sret(%struct.box) align 8 %1, i16 %8, i64 %9, i32 noundef %11)
  %12 = call { i16, i64 } @middle(ptr noundef nonnull byval(%struct.box) align 8 %1)
  %13 = extractvalue { i16, i64 } %12, 0
  %14 = extractvalue { i16, i64 } %12, 1
  %15 = shl nuw nsw i32 16909060, %6
  %16 = lshr i32 %15, 8
  %17 = sext i16 %13 to i32
  %18 = trunc i64 %4 to i32
  %19 = mul i32 %18, -209453056
  %20 = ashr i32 %19, 21
  %21 = and i32 %16, 255
  %22 = call ptr @colour(i32 noundef %6)
  %23 = call i32 @memcmp(ptr noundef nonnull dereferenceable(7) %2, ptr noundef nonnull dereferenceable(7) @.str.9, i64 7)
  %24 = icmp sgt i32 %23, 0
  %25 = zext i1 %24 to i32
  %26 = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.8, ptr noundef nonnull %2, i32 noundef %17, i64 noundef %14, i32 noundef %6, i32 noundef %20, i32 noundef %21, ptr noundef nonnull %22, i32 noundef %25)
  %27 = call noalias dereferenceable_or_null(16) ptr @malloc(i64 noundef 16) #13
  store ptr %5, ptr %27, align 8, !tbaa !20
  %28 = getelementptr inbounds nuw i8, ptr %27, i64 8
  store i32 %17, ptr %28, align 8, !tbaa !4
  %29 = getelementptr inbounds nuw i8, ptr %27, i64 12
  store i32 0, ptr %29, align 4
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #12
  %30 = add nuw nsw i64 %4, 1
  %31 = icmp eq i64 %30, 6
  br i1 %31, label %33, label %3, !llvm.loop !23

32:                                               ; preds = %33
  ret i32 %38

33:                                               ; preds = %3, %33
  %34 = phi ptr [ %39, %33 ], [ %27, %3 ]
  %35 = phi i32 [ %38, %33 ], [ 0, %3 ]
  %36 = getelementptr inbounds nuw i8, ptr %34, i64 8
  %37 = load i32, ptr %36, align 8, !tbaa !25
  %38 = add nsw i32 %37, %35
  %39 = load ptr, ptr %34, align 8, !tbaa !27
  call void @free(ptr noundef nonnull %34) #12
  %40 = icmp eq ptr %39, null
  br i1 %40, label %32, label %33, !llvm.loop !28
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #6

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #7

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #6

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #9

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @memcmp(ptr captures(none), ptr captures(none), i64) local_unnamed_addr #10

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare ptr @llvm.load.relative.i64(ptr, i64) #11

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #2 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #7 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #10 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #11 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #12 = { nounwind }
attributes #13 = { nounwind allocsize(0) }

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
!8 = !{!9, !11, i64 0}
!9 = !{!"box", !10, i64 0, !10, i64 16, !6, i64 32}
!10 = !{!"point", !11, i64 0, !12, i64 8}
!11 = !{!"short", !6, i64 0}
!12 = !{!"long", !6, i64 0}
!13 = !{!9, !11, i64 16}
!14 = !{!9, !12, i64 8}
!15 = !{!9, !12, i64 24}
!16 = !{!11, !11, i64 0}
!17 = !{!12, !12, i64 0}
!18 = !{!10, !11, i64 0}
!19 = !{!10, !12, i64 8}
!20 = !{!21, !21, i64 0}
!21 = !{!"p1 _ZTS4node", !22, i64 0}
!22 = !{!"any pointer", !6, i64 0}
!23 = distinct !{!23, !24}
!24 = !{!"llvm.loop.mustprogress"}
!25 = !{!26, !5, i64 8}
!26 = !{!"node", !21, i64 0, !5, i64 8}
!27 = !{!26, !21, i64 0}
!28 = distinct !{!28, !24}
