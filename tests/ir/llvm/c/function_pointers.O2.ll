; ModuleID = 'function_pointers.c'
source_filename = "function_pointers.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@operations = dso_local local_unnamed_addr global [3 x ptr] [ptr @add, ptr @subtract, ptr @gcd], align 16
@print = dso_local local_unnamed_addr global ptr @puts, align 8
@evaluate.labels = internal unnamed_addr constant [3 x ptr] [ptr blockaddress(@evaluate, %8), ptr blockaddress(@evaluate, %2), ptr blockaddress(@evaluate, %6)], align 16
@.str = private unnamed_addr constant [7 x i8] c"second\00", align 1
@.str.1 = private unnamed_addr constant [6 x i8] c"first\00", align 1
@.str.2 = private unnamed_addr constant [4 x i8] c"%d\0A\00", align 1
@.str.3 = private unnamed_addr constant [8 x i8] c"1212110\00", align 1
@.str.4 = private unnamed_addr constant [7 x i8] c"atexit\00", align 1
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 102, ptr @second, ptr null }, { i32, ptr, ptr } { i32 101, ptr @first, ptr null }]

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

; Function Attrs: nofree norecurse nosync nounwind memory(none) uwtable
define internal range(i32 0, -2147483648) i32 @gcd(i32 noundef %0, i32 noundef %1) #1 {
  %3 = icmp eq i32 %1, 0
  br i1 %3, label %9, label %4

4:                                                ; preds = %2, %4
  %5 = phi i32 [ %7, %4 ], [ %1, %2 ]
  %6 = phi i32 [ %5, %4 ], [ %0, %2 ]
  %7 = srem i32 %6, %5
  %8 = icmp eq i32 %7, 0
  br i1 %8, label %9, label %4

9:                                                ; preds = %4, %2
  %10 = phi i32 [ %0, %2 ], [ %5, %4 ]
  %11 = tail call i32 @llvm.abs.i32(i32 %10, i1 true)
  ret i32 %11
}

; Function Attrs: nofree nounwind
declare noundef i32 @puts(ptr noundef readonly captures(none)) #2

; Function Attrs: noinline nounwind uwtable
define dso_local i32 @fold(ptr noundef readonly captures(none) %0, i32 noundef %1) local_unnamed_addr #3 {
  %3 = zext i32 %1 to i64
  %4 = alloca i32, i64 %3, align 16
  %5 = icmp sgt i32 %1, 0
  br i1 %5, label %6, label %46

6:                                                ; preds = %2
  %7 = icmp ult i32 %1, 8
  br i1 %7, label %30, label %8

8:                                                ; preds = %6
  %9 = and i64 %3, 2147483640
  br label %10

10:                                               ; preds = %10, %8
  %11 = phi i64 [ 0, %8 ], [ %24, %10 ]
  %12 = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %8 ], [ %25, %10 ]
  %13 = phi <4 x i32> [ <i32 0, i32 1, i32 2, i32 3>, %8 ], [ %26, %10 ]
  %14 = mul nuw <4 x i32> %12, splat (i32 6)
  %15 = mul <4 x i32> %12, splat (i32 6)
  %16 = add nuw <4 x i32> %14, splat (i32 12)
  %17 = add <4 x i32> %15, splat (i32 36)
  %18 = add <4 x i32> %13, splat (i32 2)
  %19 = add <4 x i32> %13, splat (i32 6)
  %20 = mul nuw nsw <4 x i32> %16, %18
  %21 = mul nuw nsw <4 x i32> %17, %19
  %22 = getelementptr inbounds nuw i32, ptr %4, i64 %11
  %23 = getelementptr inbounds nuw i8, ptr %22, i64 16
  store <4 x i32> %20, ptr %22, align 16, !tbaa !4
  store <4 x i32> %21, ptr %23, align 16, !tbaa !4
  %24 = add nuw i64 %11, 8
  %25 = add <4 x i32> %12, splat (i32 8)
  %26 = add <4 x i32> %13, splat (i32 8)
  %27 = icmp eq i64 %24, %9
  br i1 %27, label %28, label %10, !llvm.loop !8

28:                                               ; preds = %10
  %29 = icmp eq i64 %9, %3
  br i1 %29, label %32, label %30

30:                                               ; preds = %6, %28
  %31 = phi i64 [ 0, %6 ], [ %9, %28 ]
  br label %35

32:                                               ; preds = %35, %28
  %33 = load i32, ptr %4, align 16, !tbaa !4
  %34 = icmp eq i32 %1, 1
  br i1 %34, label %46, label %48

35:                                               ; preds = %30, %35
  %36 = phi i64 [ %44, %35 ], [ %31, %30 ]
  %37 = trunc i64 %36 to i32
  %38 = mul nuw i32 %37, 6
  %39 = add nuw i32 %38, 12
  %40 = trunc i64 %36 to i32
  %41 = add i32 %40, 2
  %42 = mul nuw nsw i32 %39, %41
  %43 = getelementptr inbounds nuw i32, ptr %4, i64 %36
  store i32 %42, ptr %43, align 4, !tbaa !4
  %44 = add nuw nsw i64 %36, 1
  %45 = icmp eq i64 %44, %3
  br i1 %45, label %32, label %35, !llvm.loop !12

46:                                               ; preds = %48, %2, %32
  %47 = phi i32 [ %33, %32 ], [ undef, %2 ], [ %53, %48 ]
  ret i32 %47

48:                                               ; preds = %32, %48
  %49 = phi i64 [ %54, %48 ], [ 1, %32 ]
  %50 = phi i32 [ %53, %48 ], [ %33, %32 ]
  %51 = getelementptr inbounds nuw i32, ptr %4, i64 %49
  %52 = load i32, ptr %51, align 4, !tbaa !4
  %53 = tail call i32 %0(i32 noundef %50, i32 noundef %52) #7
  %54 = add nuw nsw i64 %49, 1
  %55 = icmp eq i64 %54, %3
  br i1 %55, label %46, label %48, !llvm.loop !13
}

; Function Attrs: nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable
define dso_local i32 @evaluate(ptr noundef readonly captures(none) %0) local_unnamed_addr #4 {
  br label %9

2:                                                ; preds = %9
  %3 = add nsw i32 %11, 1
  br label %4

4:                                                ; preds = %2, %6
  %5 = phi i32 [ %3, %2 ], [ %7, %6 ]
  br label %9

6:                                                ; preds = %9
  %7 = mul nsw i32 %11, %11
  br label %4

8:                                                ; preds = %9
  ret i32 %11

9:                                                ; preds = %4, %1
  %10 = phi ptr [ %0, %1 ], [ %16, %4 ]
  %11 = phi i32 [ 1, %1 ], [ %5, %4 ]
  %12 = load i8, ptr %10, align 1, !tbaa !14
  %13 = sext i8 %12 to i64
  %14 = getelementptr ptr, ptr @evaluate.labels, i64 %13
  %15 = getelementptr i8, ptr %14, i64 -384
  %16 = getelementptr inbounds nuw i8, ptr %10, i64 1
  %17 = load ptr, ptr %15, align 8, !tbaa !15
  indirectbr ptr %17, [label %8, label %2, label %6]
}

; Function Attrs: nounwind uwtable
define internal void @second() #5 {
  %1 = load ptr, ptr @print, align 8, !tbaa !15
  %2 = tail call i32 %1(ptr noundef nonnull @.str) #7
  ret void
}

; Function Attrs: nounwind uwtable
define internal void @first() #5 {
  %1 = tail call i32 @atexit(ptr noundef nonnull @farewell) #7
  %2 = load ptr, ptr @print, align 8, !tbaa !15
  %3 = tail call i32 %2(ptr noundef nonnull @.str.1) #7
  ret void
}

; Function Attrs: nofree nounwind
declare i32 @atexit(ptr noundef) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define internal void @farewell() #5 {
  %1 = load ptr, ptr @print, align 8, !tbaa !15
  %2 = tail call i32 %1(ptr noundef nonnull @.str.4) #7
  ret void
}

; Function Attrs: nounwind uwtable
define dso_local i32 @main() local_unnamed_addr #5 {
  %1 = load ptr, ptr @operations, align 16, !tbaa !15
  %2 = tail call i32 @fold(ptr noundef %1, i32 noundef 5)
  %3 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, i32 noundef %2)
  %4 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @operations, i64 8), align 8, !tbaa !15
  %5 = tail call i32 @fold(ptr noundef %4, i32 noundef 6)
  %6 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, i32 noundef %5)
  %7 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @operations, i64 16), align 16, !tbaa !15
  %8 = tail call i32 @fold(ptr noundef %7, i32 noundef 7)
  %9 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, i32 noundef %8)
  %10 = tail call i32 @evaluate(ptr noundef nonnull @.str.3)
  ret i32 %10
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #6

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree noinline norecurse nosync nounwind memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind }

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
!8 = distinct !{!8, !9, !10, !11}
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!"llvm.loop.isvectorized", i32 1}
!11 = !{!"llvm.loop.unroll.runtime.disable"}
!12 = distinct !{!12, !9, !11, !10}
!13 = distinct !{!13, !9}
!14 = !{!6, !6, i64 0}
!15 = !{!16, !16, i64 0}
!16 = !{!"any pointer", !6, i64 0}
