; ModuleID = 'vector_loop.c'
source_filename = "vector_loop.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@left = dso_local global [83 x i32] zeroinitializer, align 16
@right = dso_local global [83 x i32] zeroinitializer, align 16
@pixels = dso_local global [83 x i8] zeroinitializer, align 16
@.str = private unnamed_addr constant [10 x i8] c"%ld %08x\0A\00", align 1

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i64 @dot(ptr noundef readonly captures(none) %0, ptr noundef readonly captures(none) %1, i32 noundef %2) local_unnamed_addr #0 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %5, label %32

5:                                                ; preds = %3
  %6 = zext nneg i32 %2 to i64
  %7 = and i64 %6, 3
  %8 = icmp ult i32 %2, 4
  br i1 %8, label %13, label %9

9:                                                ; preds = %5
  %10 = and i64 %6, 2147483644
  br label %34

11:                                               ; preds = %34
  %12 = icmp eq i64 %7, 0
  br i1 %12, label %32, label %13

13:                                               ; preds = %11, %5
  %14 = phi i64 [ 0, %5 ], [ %73, %11 ]
  %15 = phi i64 [ 0, %5 ], [ %72, %11 ]
  %16 = icmp ne i64 %7, 0
  tail call void @llvm.assume(i1 %16)
  br label %17

17:                                               ; preds = %17, %13
  %18 = phi i64 [ %14, %13 ], [ %29, %17 ]
  %19 = phi i64 [ %15, %13 ], [ %28, %17 ]
  %20 = phi i64 [ 0, %13 ], [ %30, %17 ]
  %21 = getelementptr inbounds nuw i32, ptr %0, i64 %18
  %22 = load i32, ptr %21, align 4, !tbaa !4
  %23 = sext i32 %22 to i64
  %24 = getelementptr inbounds nuw i32, ptr %1, i64 %18
  %25 = load i32, ptr %24, align 4, !tbaa !4
  %26 = sext i32 %25 to i64
  %27 = mul nsw i64 %26, %23
  %28 = add nsw i64 %27, %19
  %29 = add nuw nsw i64 %18, 1
  %30 = add i64 %20, 1
  %31 = icmp eq i64 %30, %7
  br i1 %31, label %32, label %17, !llvm.loop !8

32:                                               ; preds = %11, %17, %3
  %33 = phi i64 [ 0, %3 ], [ %72, %11 ], [ %28, %17 ]
  ret i64 %33

34:                                               ; preds = %34, %9
  %35 = phi i64 [ 0, %9 ], [ %73, %34 ]
  %36 = phi i64 [ 0, %9 ], [ %72, %34 ]
  %37 = phi i64 [ 0, %9 ], [ %74, %34 ]
  %38 = getelementptr inbounds nuw i32, ptr %0, i64 %35
  %39 = load i32, ptr %38, align 4, !tbaa !4
  %40 = sext i32 %39 to i64
  %41 = getelementptr inbounds nuw i32, ptr %1, i64 %35
  %42 = load i32, ptr %41, align 4, !tbaa !4
  %43 = sext i32 %42 to i64
  %44 = mul nsw i64 %43, %40
  %45 = add nsw i64 %44, %36
  %46 = or disjoint i64 %35, 1
  %47 = getelementptr inbounds nuw i32, ptr %0, i64 %46
  %48 = load i32, ptr %47, align 4, !tbaa !4
  %49 = sext i32 %48 to i64
  %50 = getelementptr inbounds nuw i32, ptr %1, i64 %46
  %51 = load i32, ptr %50, align 4, !tbaa !4
  %52 = sext i32 %51 to i64
  %53 = mul nsw i64 %52, %49
  %54 = add nsw i64 %53, %45
  %55 = or disjoint i64 %35, 2
  %56 = getelementptr inbounds nuw i32, ptr %0, i64 %55
  %57 = load i32, ptr %56, align 4, !tbaa !4
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds nuw i32, ptr %1, i64 %55
  %60 = load i32, ptr %59, align 4, !tbaa !4
  %61 = sext i32 %60 to i64
  %62 = mul nsw i64 %61, %58
  %63 = add nsw i64 %62, %54
  %64 = or disjoint i64 %35, 3
  %65 = getelementptr inbounds nuw i32, ptr %0, i64 %64
  %66 = load i32, ptr %65, align 4, !tbaa !4
  %67 = sext i32 %66 to i64
  %68 = getelementptr inbounds nuw i32, ptr %1, i64 %64
  %69 = load i32, ptr %68, align 4, !tbaa !4
  %70 = sext i32 %69 to i64
  %71 = mul nsw i64 %70, %67
  %72 = add nsw i64 %71, %63
  %73 = add nuw nsw i64 %35, 4
  %74 = add nuw i64 %37, 4
  %75 = icmp eq i64 %74, %10
  br i1 %75, label %11, label %34, !llvm.loop !10
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable
define dso_local void @brighten(ptr noundef writeonly captures(none) %0, ptr noundef readonly captures(none) %1, i32 noundef %2) local_unnamed_addr #1 {
  %4 = icmp sgt i32 %2, 0
  br i1 %4, label %5, label %57

5:                                                ; preds = %3
  %6 = zext nneg i32 %2 to i64
  %7 = icmp ult i32 %2, 8
  br i1 %7, label %39, label %8

8:                                                ; preds = %5
  %9 = getelementptr i8, ptr %0, i64 %6
  %10 = shl nuw nsw i64 %6, 2
  %11 = getelementptr i8, ptr %1, i64 %10
  %12 = icmp ult ptr %0, %11
  %13 = icmp ult ptr %1, %9
  %14 = and i1 %12, %13
  br i1 %14, label %39, label %15

15:                                               ; preds = %8
  %16 = and i64 %6, 2147483640
  br label %17

17:                                               ; preds = %17, %15
  %18 = phi i64 [ 0, %15 ], [ %35, %17 ]
  %19 = getelementptr inbounds nuw i32, ptr %1, i64 %18
  %20 = getelementptr inbounds nuw i8, ptr %19, i64 16
  %21 = load <4 x i32>, ptr %19, align 4, !tbaa !4, !alias.scope !12
  %22 = load <4 x i32>, ptr %20, align 4, !tbaa !4, !alias.scope !12
  %23 = sdiv <4 x i32> %21, splat (i32 4)
  %24 = sdiv <4 x i32> %22, splat (i32 4)
  %25 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %23, <4 x i32> splat (i32 -100))
  %26 = tail call <4 x i32> @llvm.smax.v4i32(<4 x i32> %24, <4 x i32> splat (i32 -100))
  %27 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %25, <4 x i32> splat (i32 155))
  %28 = tail call <4 x i32> @llvm.smin.v4i32(<4 x i32> %26, <4 x i32> splat (i32 155))
  %29 = trunc <4 x i32> %27 to <4 x i8>
  %30 = trunc <4 x i32> %28 to <4 x i8>
  %31 = add <4 x i8> %29, splat (i8 100)
  %32 = add <4 x i8> %30, splat (i8 100)
  %33 = getelementptr inbounds nuw i8, ptr %0, i64 %18
  %34 = getelementptr inbounds nuw i8, ptr %33, i64 4
  store <4 x i8> %31, ptr %33, align 1, !tbaa !15, !alias.scope !16, !noalias !12
  store <4 x i8> %32, ptr %34, align 1, !tbaa !15, !alias.scope !16, !noalias !12
  %35 = add nuw i64 %18, 8
  %36 = icmp eq i64 %35, %16
  br i1 %36, label %37, label %17, !llvm.loop !18

37:                                               ; preds = %17
  %38 = icmp eq i64 %16, %6
  br i1 %38, label %57, label %39

39:                                               ; preds = %8, %5, %37
  %40 = phi i64 [ 0, %8 ], [ 0, %5 ], [ %16, %37 ]
  %41 = and i64 %6, 1
  %42 = icmp eq i64 %41, 0
  br i1 %42, label %53, label %43

43:                                               ; preds = %39
  %44 = getelementptr inbounds nuw i32, ptr %1, i64 %40
  %45 = load i32, ptr %44, align 4, !tbaa !4
  %46 = sdiv i32 %45, 4
  %47 = tail call i32 @llvm.smax.i32(i32 %46, i32 -100)
  %48 = tail call i32 @llvm.smin.i32(i32 %47, i32 155)
  %49 = trunc i32 %48 to i8
  %50 = add i8 %49, 100
  %51 = getelementptr inbounds nuw i8, ptr %0, i64 %40
  store i8 %50, ptr %51, align 1, !tbaa !15
  %52 = or disjoint i64 %40, 1
  br label %53

53:                                               ; preds = %43, %39
  %54 = phi i64 [ %40, %39 ], [ %52, %43 ]
  %55 = add nsw i64 %6, -1
  %56 = icmp eq i64 %40, %55
  br i1 %56, label %57, label %58

57:                                               ; preds = %53, %58, %37, %3
  ret void

58:                                               ; preds = %53, %58
  %59 = phi i64 [ %77, %58 ], [ %54, %53 ]
  %60 = getelementptr inbounds nuw i32, ptr %1, i64 %59
  %61 = load i32, ptr %60, align 4, !tbaa !4
  %62 = sdiv i32 %61, 4
  %63 = tail call i32 @llvm.smax.i32(i32 %62, i32 -100)
  %64 = tail call i32 @llvm.smin.i32(i32 %63, i32 155)
  %65 = trunc i32 %64 to i8
  %66 = add i8 %65, 100
  %67 = getelementptr inbounds nuw i8, ptr %0, i64 %59
  store i8 %66, ptr %67, align 1, !tbaa !15
  %68 = add nuw nsw i64 %59, 1
  %69 = getelementptr inbounds nuw i32, ptr %1, i64 %68
  %70 = load i32, ptr %69, align 4, !tbaa !4
  %71 = sdiv i32 %70, 4
  %72 = tail call i32 @llvm.smax.i32(i32 %71, i32 -100)
  %73 = tail call i32 @llvm.smin.i32(i32 %72, i32 155)
  %74 = trunc i32 %73 to i8
  %75 = add i8 %74, 100
  %76 = getelementptr inbounds nuw i8, ptr %0, i64 %68
  store i8 %75, ptr %76, align 1, !tbaa !15
  %77 = add nuw nsw i64 %59, 2
  %78 = icmp eq i64 %77, %6
  br i1 %78, label %57, label %58, !llvm.loop !21
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @checksum(ptr noundef readonly captures(none) %0, i32 noundef %1) local_unnamed_addr #0 {
  %3 = icmp sgt i32 %1, 0
  br i1 %3, label %4, label %38

4:                                                ; preds = %2
  %5 = zext nneg i32 %1 to i64
  %6 = icmp ult i32 %1, 8
  br i1 %6, label %35, label %7

7:                                                ; preds = %4
  %8 = and i64 %5, 2147483640
  br label %9

9:                                                ; preds = %9, %7
  %10 = phi i64 [ 0, %7 ], [ %29, %9 ]
  %11 = phi <4 x i32> [ zeroinitializer, %7 ], [ %27, %9 ]
  %12 = phi <4 x i32> [ zeroinitializer, %7 ], [ %28, %9 ]
  %13 = getelementptr inbounds nuw i8, ptr %0, i64 %10
  %14 = getelementptr inbounds nuw i8, ptr %13, i64 4
  %15 = load <4 x i8>, ptr %13, align 1, !tbaa !15
  %16 = load <4 x i8>, ptr %14, align 1, !tbaa !15
  %17 = zext <4 x i8> %15 to <4 x i32>
  %18 = zext <4 x i8> %16 to <4 x i32>
  %19 = icmp ugt <4 x i8> %15, splat (i8 -128)
  %20 = icmp ugt <4 x i8> %16, splat (i8 -128)
  %21 = mul <4 x i32> %17, splat (i32 -1640531535)
  %22 = mul <4 x i32> %18, splat (i32 -1640531535)
  %23 = shl nuw nsw <4 x i32> %17, splat (i32 3)
  %24 = shl nuw nsw <4 x i32> %18, splat (i32 3)
  %25 = select <4 x i1> %19, <4 x i32> %21, <4 x i32> %23
  %26 = select <4 x i1> %20, <4 x i32> %22, <4 x i32> %24
  %27 = xor <4 x i32> %25, %11
  %28 = xor <4 x i32> %26, %12
  %29 = add nuw i64 %10, 8
  %30 = icmp eq i64 %29, %8
  br i1 %30, label %31, label %9, !llvm.loop !22

31:                                               ; preds = %9
  %32 = xor <4 x i32> %28, %27
  %33 = tail call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %32)
  %34 = icmp eq i64 %8, %5
  br i1 %34, label %38, label %35

35:                                               ; preds = %4, %31
  %36 = phi i64 [ 0, %4 ], [ %8, %31 ]
  %37 = phi i32 [ 0, %4 ], [ %33, %31 ]
  br label %40

38:                                               ; preds = %40, %31, %2
  %39 = phi i32 [ 0, %2 ], [ %33, %31 ], [ %50, %40 ]
  ret i32 %39

40:                                               ; preds = %35, %40
  %41 = phi i64 [ %51, %40 ], [ %36, %35 ]
  %42 = phi i32 [ %50, %40 ], [ %37, %35 ]
  %43 = getelementptr inbounds nuw i8, ptr %0, i64 %41
  %44 = load i8, ptr %43, align 1, !tbaa !15
  %45 = zext i8 %44 to i32
  %46 = icmp ugt i8 %44, -128
  %47 = mul i32 %45, -1640531535
  %48 = shl nuw nsw i32 %45, 3
  %49 = select i1 %46, i32 %47, i32 %48
  %50 = xor i32 %49, %42
  %51 = add nuw nsw i64 %41, 1
  %52 = icmp eq i64 %51, %5
  br i1 %52, label %38, label %40, !llvm.loop !23
}

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #2 {
  br label %1

1:                                                ; preds = %1, %0
  %2 = phi i64 [ 0, %0 ], [ %13, %1 ]
  %3 = phi <4 x i64> [ <i64 0, i64 1, i64 2, i64 3>, %0 ], [ %14, %1 ]
  %4 = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %0 ], [ %15, %1 ]
  %5 = add nuw <4 x i64> %3, splat (i64 4294967256)
  %6 = mul <4 x i64> %5, %3
  %7 = getelementptr inbounds nuw i32, ptr @left, i64 %2
  %8 = trunc <4 x i64> %6 to <4 x i32>
  %9 = add <4 x i32> %8, splat (i32 -300)
  store <4 x i32> %9, ptr %7, align 16, !tbaa !4
  %10 = getelementptr inbounds nuw i32, ptr @right, i64 %2
  %11 = mul <4 x i32> %4, splat (i32 -3)
  %12 = add <4 x i32> %11, splat (i32 7)
  store <4 x i32> %12, ptr %10, align 16, !tbaa !4
  %13 = add nuw i64 %2, 4
  %14 = add nuw nsw <4 x i64> %3, splat (i64 4)
  %15 = add <4 x i32> %4, splat (i32 4)
  %16 = icmp eq i64 %13, 80
  br i1 %16, label %17, label %1, !llvm.loop !24

17:                                               ; preds = %1
  store i32 2900, ptr getelementptr inbounds nuw (i8, ptr @left, i64 320), align 16, !tbaa !4
  store i32 -233, ptr getelementptr inbounds nuw (i8, ptr @right, i64 320), align 16, !tbaa !4
  store i32 3021, ptr getelementptr inbounds nuw (i8, ptr @left, i64 324), align 4, !tbaa !4
  store i32 -236, ptr getelementptr inbounds nuw (i8, ptr @right, i64 324), align 4, !tbaa !4
  store i32 3144, ptr getelementptr inbounds nuw (i8, ptr @left, i64 328), align 8, !tbaa !4
  store i32 -239, ptr getelementptr inbounds nuw (i8, ptr @right, i64 328), align 8, !tbaa !4
  tail call void @brighten(ptr noundef nonnull @pixels, ptr noundef nonnull @left, i32 noundef 83)
  %18 = tail call i64 @dot(ptr noundef nonnull @left, ptr noundef nonnull @right, i32 noundef 0)
  %19 = tail call i32 @checksum(ptr noundef nonnull @pixels, i32 noundef 0)
  %20 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i64 noundef %18, i32 noundef %19)
  %21 = tail call i64 @dot(ptr noundef nonnull @left, ptr noundef nonnull @right, i32 noundef 27)
  %22 = tail call i32 @checksum(ptr noundef nonnull @pixels, i32 noundef 27)
  %23 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i64 noundef %21, i32 noundef %22)
  %24 = tail call i64 @dot(ptr noundef nonnull @left, ptr noundef nonnull @right, i32 noundef 54)
  %25 = tail call i32 @checksum(ptr noundef nonnull @pixels, i32 noundef 54)
  %26 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i64 noundef %24, i32 noundef %25)
  %27 = tail call i64 @dot(ptr noundef nonnull @left, ptr noundef nonnull @right, i32 noundef 81)
  %28 = tail call i32 @checksum(ptr noundef nonnull @pixels, i32 noundef 81)
  %29 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i64 noundef %27, i32 noundef %28)
  ret i32 0
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smax.v4i32(<4 x i32>, <4 x i32>) #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x i32> @llvm.smin.v4i32(<4 x i32>, <4 x i32>) #4

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.xor.v4i32(<4 x i32>) #6

attributes #0 = { nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree noinline norecurse nosync nounwind memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #6 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.unroll.disable"}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = !{!13}
!13 = distinct !{!13, !14}
!14 = distinct !{!14, !"LVerDomain"}
!15 = !{!6, !6, i64 0}
!16 = !{!17}
!17 = distinct !{!17, !14}
!18 = distinct !{!18, !11, !19, !20}
!19 = !{!"llvm.loop.isvectorized", i32 1}
!20 = !{!"llvm.loop.unroll.runtime.disable"}
!21 = distinct !{!21, !11, !19}
!22 = distinct !{!22, !11, !19, !20}
!23 = distinct !{!23, !11, !20, !19}
!24 = distinct !{!24, !11, !19, !20}
