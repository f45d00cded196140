; ModuleID = 'vector_loop.c'
source_filename = "vector_loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@pixels = dso_local local_unnamed_addr global [203 x i8] zeroinitializer, align 16
@weights = dso_local local_unnamed_addr global [203 x i32] zeroinitializer, align 16
@.str = private unnamed_addr constant [7 x i8] c"%d %d\0A\00", align 1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local void @brighten(i32 noundef %0, i32 noundef %1) local_unnamed_addr #0 {
  %3 = icmp sgt i32 %0, 0
  br i1 %3, label %4, label %47

4:                                                ; preds = %2
  %5 = zext nneg i32 %0 to i64
  %6 = icmp ult i32 %0, 4
  br i1 %6, label %45, label %7

7:                                                ; preds = %4
  %8 = icmp ult i32 %0, 16
  br i1 %8, label %28, label %9

9:                                                ; preds = %7
  %10 = and i64 %5, 12
  %11 = and i64 %5, 2147483632
  %12 = insertelement <16 x i32> poison, i32 %1, i64 0
  %13 = shufflevector <16 x i32> %12, <16 x i32> poison, <16 x i32> zeroinitializer
  br label %14

14:                                               ; preds = %14, %9
  %15 = phi i64 [ 0, %9 ], [ %22, %14 ]
  %16 = getelementptr inbounds nuw i8, ptr @pixels, i64 %15
  %17 = load <16 x i8>, ptr %16, align 16, !tbaa !8
  %18 = zext <16 x i8> %17 to <16 x i32>
  %19 = add nsw <16 x i32> %13, %18
  %20 = tail call <16 x i32> @llvm.smin.v16i32(<16 x i32> %19, <16 x i32> splat (i32 255))
  %21 = trunc <16 x i32> %20 to <16 x i8>
  store <16 x i8> %21, ptr %16, align 16, !tbaa !8
  %22 = add nuw i64 %15, 16
  %23 = icmp eq i64 %22, %11
  br i1 %23, label %24, label %14, !llvm.loop !9

24:                                               ; preds = %14
  %25 = icmp eq i64 %11, %5
  br i1 %25, label %47, label %26

26:                                               ; preds = %24
  %27 = icmp eq i64 %10, 0
  br i1 %27, label %45, label %28, !prof !13

28:                                               ; preds = %7, %26
  %29 = phi i64 [ %11, %26 ], [ 0, %7 ]
  %30 = and i64 %5, 2147483644
  %31 = insertelement <4 x i32> poison, i32 %1, i64 0
  %32 = shufflevector <4 x i32> %31, <4 x i32> poison, <4 x i32> zeroinitializer
  br label %33

33:                                               ; preds = %33, %28
  %34 = phi i64 [ %29, %28 ], [ %41, %33 ]
  %35 = getelementptr inbounds nuw i8, ptr @pixels, i64 %34
  %36 = load <4 x i8>, ptr %35, align 4, !tbaa !8
  %37 = zext <4 x i8> %36 to <4 x i32>
  %38 = add nsw <4 x i32> %32, %37
  %39 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %38, <4 x i32> splat (i32 255))
  %40 = trunc <4 x i32> %39 to <4 x i8>
  store <4 x i8> %40, ptr %35, align 4, !tbaa !8
  %41 = add nuw i64 %34, 4
  %42 = icmp eq i64 %41, %30
  br i1 %42, label %43, label %33, !llvm.loop !14

43:                                               ; preds = %33
  %44 = icmp eq i64 %30, %5
  br i1 %44, label %47, label %45

45:                                               ; preds = %4, %26, %43
  %46 = phi i64 [ 0, %4 ], [ %11, %26 ], [ %30, %43 ]
  br label %48

47:                                               ; preds = %48, %24, %43, %2
  ret void

48:                                               ; preds = %45, %48
  %49 = phi i64 [ %56, %48 ], [ %46, %45 ]
  %50 = getelementptr inbounds nuw i8, ptr @pixels, i64 %49
  %51 = load i8, ptr %50, align 1, !tbaa !8
  %52 = zext i8 %51 to i32
  %53 = add nsw i32 %1, %52
  %54 = tail call i32 @llvm.smin.i32(i32 %53, i32 255)
  %55 = trunc i32 %54 to i8
  store i8 %55, ptr %50, align 1, !tbaa !8
  %56 = add nuw nsw i64 %49, 1
  %57 = icmp eq i64 %56, %5
  br i1 %57, label %47, label %48, !llvm.loop !15
}

; Function Attrs: nofree noinline nounwind uwtable
define dso_local void @summarise(i32 noundef %0) local_unnamed_addr #1 {
  %2 = icmp sgt i32 %0, 0
  br i1 %2, label %3, label %42

3:                                                ; preds = %1
  %4 = zext nneg i32 %0 to i64
  %5 = icmp ult i32 %0, 8
  br i1 %5, label %38, label %6

6:                                                ; preds = %3
  %7 = and i64 %4, 2147483640
  br label %8

8:                                                ; preds = %8, %6
  %9 = phi i64 [ 0, %6 ], [ %30, %8 ]
  %10 = phi <4 x i32> [ zeroinitializer, %6 ], [ %28, %8 ]
  %11 = phi <4 x i32> [ zeroinitializer, %6 ], [ %29, %8 ]
  %12 = phi <4 x i32> [ zeroinitializer, %6 ], [ %26, %8 ]
  %13 = phi <4 x i32> [ zeroinitializer, %6 ], [ %27, %8 ]
  %14 = getelementptr inbounds nuw i8, ptr @pixels, i64 %9
  %15 = getelementptr inbounds nuw i8, ptr %14, i64 4
  %16 = load <4 x i8>, ptr %14, align 8, !tbaa !8
  %17 = load <4 x i8>, ptr %15, align 4, !tbaa !8
  %18 = zext <4 x i8> %16 to <4 x i32>
  %19 = zext <4 x i8> %17 to <4 x i32>
  %20 = getelementptr inbounds nuw i32, ptr @weights, i64 %9
  %21 = getelementptr inbounds nuw i8, ptr %20, i64 16
  %22 = load <4 x i32>, ptr %20, align 16, !tbaa !4
  %23 = load <4 x i32>, ptr %21, align 16, !tbaa !4
  %24 = mul nsw <4 x i32> %22, %18
  %25 = mul nsw <4 x i32> %23, %19
  %26 = add <4 x i32> %24, %12
  %27 = add <4 x i32> %25, %13
  %28 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %22, <4 x i32> %10)
  %29 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %23, <4 x i32> %11)
  %30 = add nuw i64 %9, 8
  %31 = icmp eq i64 %30, %7
  br i1 %31, label %32, label %8, !llvm.loop !16

32:                                               ; preds = %8
  %33 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %28, <4 x i32> %29)
  %34 = tail call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %33)
  %35 = add <4 x i32> %27, %26
  %36 = tail call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %35)
  %37 = icmp eq i64 %7, %4
  br i1 %37, label %42, label %38

38:                                               ; preds = %3, %32
  %39 = phi i64 [ 0, %3 ], [ %7, %32 ]
  %40 = phi i32 [ 0, %3 ], [ %34, %32 ]
  %41 = phi i32 [ 0, %3 ], [ %36, %32 ]
  br label %46

42:                                               ; preds = %46, %32, %1
  %43 = phi i32 [ 0, %1 ], [ %36, %32 ], [ %56, %46 ]
  %44 = phi i32 [ 0, %1 ], [ %34, %32 ], [ %57, %46 ]
  %45 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %43, i32 noundef %44)
  ret void

46:                                               ; preds = %38, %46
  %47 = phi i64 [ %58, %46 ], [ %39, %38 ]
  %48 = phi i32 [ %57, %46 ], [ %40, %38 ]
  %49 = phi i32 [ %56, %46 ], [ %41, %38 ]
  %50 = getelementptr inbounds nuw i8, ptr @pixels, i64 %47
  %51 = load i8, ptr %50, align 1, !tbaa !8
  %52 = zext i8 %51 to i32
  %53 = getelementptr inbounds nuw i32, ptr @weights, i64 %47
  %54 = load i32, ptr %53, align 4, !tbaa !4
  %55 = mul nsw i32 %54, %52
  %56 = add nsw i32 %55, %49
  %57 = tail call i32 @llvm.smax.i32(i32 %54, i32 %48)
  %58 = add nuw nsw i64 %47, 1
  %59 = icmp eq i64 %58, %4
  br i1 %59, label %42, label %46, !llvm.loop !17
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #2

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #3 {
  br label %1

1:                                                ; preds = %1, %0
  %2 = phi i64 [ 0, %0 ], [ %12, %1 ]
  %3 = phi <4 x i64> [ <i64 0, i64 1, i64 2, i64 3>, %0 ], [ %13, %1 ]
  %4 = phi <4 x i8> [ <i8 0, i8 1, i8 2, i8 3>, %0 ], [ %14, %1 ]
  %5 = mul <4 x i8> %4, splat (i8 37)
  %6 = getelementptr inbounds nuw i8, ptr @pixels, i64 %2
  store <4 x i8> %5, ptr %6, align 4, !tbaa !8
  %7 = mul nuw nsw <4 x i64> %3, %3
  %8 = trunc nuw <4 x i64> %7 to <4 x i32>
  %9 = xor <4 x i32> %8, splat (i32 341)
  %10 = add nsw <4 x i32> %9, splat (i32 -9000)
  %11 = getelementptr inbounds nuw i32, ptr @weights, i64 %2
  store <4 x i32> %10, ptr %11, align 16, !tbaa !4
  %12 = add nuw i64 %2, 4
  %13 = add nuw nsw <4 x i64> %3, splat (i64 4)
  %14 = add <4 x i8> %4, splat (i8 4)
  %15 = icmp eq i64 %12, 200
  br i1 %15, label %16, label %1, !llvm.loop !18

16:                                               ; preds = %1
  store i8 -24, ptr getelementptr inbounds nuw (i8, ptr @pixels, i64 200), align 8, !tbaa !8
  store i32 31213, ptr getelementptr inbounds nuw (i8, ptr @weights, i64 800), align 16, !tbaa !4
  store i8 13, ptr getelementptr inbounds nuw (i8, ptr @pixels, i64 201), align 1, !tbaa !8
  store i32 31068, ptr getelementptr inbounds nuw (i8, ptr @weights, i64 804), align 4, !tbaa !4
  store i8 50, ptr getelementptr inbounds nuw (i8, ptr @pixels, i64 202), align 2, !tbaa !8
  store i32 31497, ptr getelementptr inbounds nuw (i8, ptr @weights, i64 808), align 8, !tbaa !4
  tail call void @brighten(i32 noundef 203, i32 noundef 60)
  tail call void @summarise(i32 noundef 203)
  tail call void @summarise(i32 noundef 5)
  ret i32 0
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <16 x i32> @llvm.smin.v16i32(<16 x i32>, <16 x i32>) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smin.v4i32(<4 x i32>, <4 x i32>) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.smax.v4i32(<4 x i32>) #5

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>) #5

attributes #0 = { nofree noinline norecurse nosync nounwind memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = !{!6, !6, i64 0}
!9 = distinct !{!9, !10, !11, !12}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.isvectorized", i32 1}
!12 = !{!"llvm.loop.unroll.runtime.disable"}
!13 = !{!"branch_weights", i32 4, i32 12}
!14 = distinct !{!14, !10, !11, !12}
!15 = distinct !{!15, !10, !12, !11}
!16 = distinct !{!16, !10, !11, !12}
!17 = distinct !{!17, !10, !12, !11}
!18 = distinct !{!18, !10, !11, !12}
