; ModuleID = 'function_pointers.c'
source_filename = "function_pointers.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@operations = dso_local local_unnamed_addr global [3 x { i8, [7 x i8], ptr }] [{ i8, [7 x i8], ptr } { i8 43, [7 x i8] zeroinitializer, ptr @add }, { i8, [7 x i8], ptr } { i8 45, [7 x i8] zeroinitializer, ptr @subtract }, { i8, [7 x i8], ptr } { i8 47, [7 x i8] zeroinitializer, ptr @divide }], align 16
@.str = private unnamed_addr constant [10 x i8] c"93/7+28--\00", align 1
@.str.1 = private unnamed_addr constant [5 x i8] c"%d%c\00", align 1

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define internal i32 @add(i32 noundef %0, i32 noundef %1) #0 {
  %3 = add nsw i32 %1, %0
  ret i32 %3
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define internal i32 @subtract(i32 noundef %0, i32 noundef %1) #0 {
  %3 = sub nsw i32 %0, %1
  ret i32 %3
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable
define internal noundef i32 @divide(i32 noundef %0, i32 noundef %1) #0 {
  %3 = icmp eq i32 %1, 0
  br i1 %3, label %6, label %4

4:                                                ; preds = %2
  %5 = sdiv i32 %0, %1
  br label %6

6:                                                ; preds = %2, %4
  %7 = phi i32 [ %5, %4 ], [ 0, %2 ]
  ret i32 %7
}

; Function Attrs: nounwind uwtable
define dso_local range(i32 1, 4) i32 @main() local_unnamed_addr #1 {
  %1 = alloca [8 x i32], align 16
  %2 = alloca [5 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %1) #6
  br label %23

3:                                                ; preds = %43
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #6
  store i32 5, ptr %2, align 16, !tbaa !4
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 4
  store i32 -3, ptr %4, align 4, !tbaa !4
  %5 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %6 = load i32, ptr %1, align 16, !tbaa !4
  store i32 %6, ptr %5, align 8, !tbaa !4
  %7 = getelementptr inbounds nuw i8, ptr %2, i64 12
  store i32 0, ptr %7, align 4, !tbaa !4
  %8 = getelementptr inbounds nuw i8, ptr %2, i64 16
  store i32 11, ptr %8, align 16, !tbaa !4
  %9 = tail call fastcc ptr @lookup(i8 noundef signext 45)
  call fastcc void @sort(ptr noundef %2, ptr noundef %9)
  %10 = load i32, ptr %2, align 16, !tbaa !4
  %11 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %10, i32 noundef 32)
  %12 = load i32, ptr %4, align 4, !tbaa !4
  %13 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %12, i32 noundef 32)
  %14 = load i32, ptr %5, align 8, !tbaa !4
  %15 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %14, i32 noundef 32)
  %16 = load i32, ptr %7, align 4, !tbaa !4
  %17 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %16, i32 noundef 32)
  %18 = load i32, ptr %8, align 16, !tbaa !4
  %19 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %18, i32 noundef 10)
  %20 = tail call fastcc ptr @lookup(i8 noundef signext 43)
  %21 = icmp eq ptr %20, @add
  %22 = select i1 %21, i32 3, i32 1
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #6
  call void @llvm.lifetime.end.p0(ptr nonnull %1) #6
  ret i32 %22

23:                                               ; preds = %0, %43
  %24 = phi i8 [ 57, %0 ], [ %51, %43 ]
  %25 = phi i32 [ 0, %0 ], [ %47, %43 ]
  %26 = phi i64 [ 0, %0 ], [ %49, %43 ]
  %27 = tail call fastcc ptr @lookup(i8 noundef signext %24)
  %28 = icmp eq ptr %27, null
  br i1 %28, label %39, label %29

29:                                               ; preds = %23
  %30 = add nsw i32 %25, -2
  %31 = sext i32 %30 to i64
  %32 = getelementptr inbounds i32, ptr %1, i64 %31
  %33 = load i32, ptr %32, align 4, !tbaa !4
  %34 = sext i32 %25 to i64
  %35 = getelementptr i32, ptr %1, i64 %34
  %36 = getelementptr i8, ptr %35, i64 -4
  %37 = load i32, ptr %36, align 4, !tbaa !4
  %38 = tail call i32 %27(i32 noundef %33, i32 noundef %37) #6
  br label %43

39:                                               ; preds = %23
  %40 = sext i8 %24 to i32
  %41 = add nsw i32 %40, -48
  %42 = sext i32 %25 to i64
  br label %43

43:                                               ; preds = %39, %29
  %44 = phi i64 [ %42, %39 ], [ %31, %29 ]
  %45 = phi i32 [ %25, %39 ], [ %30, %29 ]
  %46 = phi i32 [ %41, %39 ], [ %38, %29 ]
  %47 = add nsw i32 %45, 1
  %48 = getelementptr inbounds i32, ptr %1, i64 %44
  store i32 %46, ptr %48, align 4, !tbaa !4
  %49 = add nuw nsw i64 %26, 1
  %50 = getelementptr inbounds nuw i8, ptr @.str, i64 %49
  %51 = load i8, ptr %50, align 1, !tbaa !8
  %52 = icmp eq i64 %49, 9
  br i1 %52, label %3, label %23, !llvm.loop !9
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc ptr @lookup(i8 noundef signext range(i8 1, 0) %0) unnamed_addr #3 {
  %2 = load i8, ptr @operations, align 16, !tbaa !11
  %3 = icmp eq i8 %2, %0
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = load i8, ptr getelementptr inbounds nuw (i8, ptr @operations, i64 16), align 16, !tbaa !11
  %6 = icmp eq i8 %5, %0
  br i1 %6, label %10, label %7

7:                                                ; preds = %4
  %8 = load i8, ptr getelementptr inbounds nuw (i8, ptr @operations, i64 32), align 16, !tbaa !11
  %9 = icmp eq i8 %8, %0
  br i1 %9, label %10, label %14

10:                                               ; preds = %7, %4, %1
  %11 = phi ptr [ @operations, %1 ], [ getelementptr inbounds nuw (i8, ptr @operations, i64 16), %4 ], [ getelementptr inbounds nuw (i8, ptr @operations, i64 32), %7 ]
  %12 = getelementptr inbounds nuw i8, ptr %11, i64 8
  %13 = load ptr, ptr %12, align 8, !tbaa !14
  br label %14

14:                                               ; preds = %7, %10
  %15 = phi ptr [ %13, %10 ], [ null, %7 ]
  ret ptr %15
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: noinline nounwind uwtable
define internal fastcc void @sort(ptr noundef nonnull captures(none) %0, ptr noundef readonly captures(none) %1) unnamed_addr #4 {
  %3 = getelementptr i8, ptr %0, i64 4
  %4 = load i32, ptr %0, align 4, !tbaa !4
  %5 = load i32, ptr %3, align 4, !tbaa !4
  %6 = tail call i32 %1(i32 noundef %4, i32 noundef %5) #6
  %7 = icmp sgt i32 %6, 0
  br i1 %7, label %78, label %8

8:                                                ; preds = %2
  %9 = getelementptr i8, ptr %0, i64 4
  %10 = load i32, ptr %9, align 4, !tbaa !4
  br label %11

11:                                               ; preds = %8, %78
  %12 = phi i32 [ %10, %8 ], [ %80, %78 ]
  %13 = getelementptr i8, ptr %0, i64 8
  %14 = getelementptr i8, ptr %0, i64 4
  %15 = load i32, ptr %13, align 4, !tbaa !4
  %16 = tail call i32 %1(i32 noundef %12, i32 noundef %15) #6
  %17 = icmp sgt i32 %16, 0
  br i1 %17, label %18, label %27

18:                                               ; preds = %11
  %19 = load i32, ptr %13, align 4, !tbaa !4
  %20 = load i32, ptr %14, align 4, !tbaa !4
  store i32 %20, ptr %13, align 4, !tbaa !4
  store i32 %19, ptr %14, align 4, !tbaa !4
  %21 = load i32, ptr %0, align 4, !tbaa !4
  %22 = tail call i32 %1(i32 noundef %21, i32 noundef %19) #6
  %23 = icmp sgt i32 %22, 0
  br i1 %23, label %24, label %27

24:                                               ; preds = %18
  %25 = load <2 x i32>, ptr %0, align 4, !tbaa !4
  %26 = shufflevector <2 x i32> %25, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %26, ptr %0, align 4, !tbaa !4
  br label %27

27:                                               ; preds = %24, %18, %11
  %28 = getelementptr i8, ptr %0, i64 12
  %29 = getelementptr i8, ptr %0, i64 8
  %30 = load i32, ptr %29, align 4, !tbaa !4
  %31 = load i32, ptr %28, align 4, !tbaa !4
  %32 = tail call i32 %1(i32 noundef %30, i32 noundef %31) #6
  %33 = icmp sgt i32 %32, 0
  br i1 %33, label %34, label %49

34:                                               ; preds = %27
  %35 = load i32, ptr %28, align 4, !tbaa !4
  %36 = load i32, ptr %29, align 4, !tbaa !4
  store i32 %36, ptr %28, align 4, !tbaa !4
  store i32 %35, ptr %29, align 4, !tbaa !4
  %37 = load i32, ptr %14, align 4, !tbaa !4
  %38 = tail call i32 %1(i32 noundef %37, i32 noundef %35) #6
  %39 = icmp sgt i32 %38, 0
  br i1 %39, label %40, label %49

40:                                               ; preds = %34
  %41 = load i32, ptr %13, align 4, !tbaa !4
  %42 = load i32, ptr %14, align 4, !tbaa !4
  store i32 %42, ptr %13, align 4, !tbaa !4
  store i32 %41, ptr %14, align 4, !tbaa !4
  %43 = load i32, ptr %0, align 4, !tbaa !4
  %44 = tail call i32 %1(i32 noundef %43, i32 noundef %41) #6
  %45 = icmp sgt i32 %44, 0
  br i1 %45, label %46, label %49

46:                                               ; preds = %40
  %47 = load <2 x i32>, ptr %0, align 4, !tbaa !4
  %48 = shufflevector <2 x i32> %47, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %48, ptr %0, align 4, !tbaa !4
  br label %49

49:                                               ; preds = %46, %40, %34, %27
  %50 = getelementptr i8, ptr %0, i64 16
  %51 = getelementptr i8, ptr %0, i64 12
  %52 = load i32, ptr %51, align 4, !tbaa !4
  %53 = load i32, ptr %50, align 4, !tbaa !4
  %54 = tail call i32 %1(i32 noundef %52, i32 noundef %53) #6
  %55 = icmp sgt i32 %54, 0
  br i1 %55, label %56, label %77

56:                                               ; preds = %49
  %57 = load i32, ptr %50, align 4, !tbaa !4
  %58 = load i32, ptr %51, align 4, !tbaa !4
  store i32 %58, ptr %50, align 4, !tbaa !4
  store i32 %57, ptr %51, align 4, !tbaa !4
  %59 = load i32, ptr %29, align 4, !tbaa !4
  %60 = tail call i32 %1(i32 noundef %59, i32 noundef %57) #6
  %61 = icmp sgt i32 %60, 0
  br i1 %61, label %62, label %77

62:                                               ; preds = %56
  %63 = load i32, ptr %28, align 4, !tbaa !4
  %64 = load i32, ptr %29, align 4, !tbaa !4
  store i32 %64, ptr %28, align 4, !tbaa !4
  store i32 %63, ptr %29, align 4, !tbaa !4
  %65 = load i32, ptr %14, align 4, !tbaa !4
  %66 = tail call i32 %1(i32 noundef %65, i32 noundef %63) #6
  %67 = icmp sgt i32 %66, 0
  br i1 %67, label %68, label %77

68:                                               ; preds = %62
  %69 = load i32, ptr %13, align 4, !tbaa !4
  %70 = load i32, ptr %14, align 4, !tbaa !4
  store i32 %70, ptr %13, align 4, !tbaa !4
  store i32 %69, ptr %14, align 4, !tbaa !4
  %71 = load i32, ptr %0, align 4, !tbaa !4
  %72 = tail call i32 %1(i32 noundef %71, i32 noundef %69) #6
  %73 = icmp sgt i32 %72, 0
  br i1 %73, label %74, label %77

74:                                               ; preds = %68
  %75 = load <2 x i32>, ptr %0, align 4, !tbaa !4
  %76 = shufflevector <2 x i32> %75, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %76, ptr %0, align 4, !tbaa !4
  br label %77

77:                                               ; preds = %74, %68, %62, %56, %49
  ret void

78:                                               ; preds = %2
  %79 = load i32, ptr %3, align 4, !tbaa !4
  %80 = load i32, ptr %0, align 4, !tbaa !4
  store i32 %80, ptr %3, align 4, !tbaa !4
  store i32 %79, ptr %0, align 4, !tbaa !4
  br label %11
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #5

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(read, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind }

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
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!12, !6, i64 0}
!12 = !{!"", !6, i64 0, !13, i64 8}
!13 = !{!"any pointer", !6, i64 0}
!14 = !{!12, !13, i64 8}
