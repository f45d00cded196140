; ModuleID = 'floats.c'
source_filename = "floats.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@samples = dso_local local_unnamed_addr global [9 x double] [double 0.000000e+00, double -0.000000e+00, double 1.000000e-01, double -2.500000e+00, double 3.500000e+00, double 1.000000e-310, double 0x4170000010000000, double 0x430C6BF526340004, double 0x7FF0000000000000], align 16
@.str = private unnamed_addr constant [29 x i8] c"%a %.9g %.17g %g %g %g %d %d\00", align 1
@.str.1 = private unnamed_addr constant [13 x i8] c" %ld %e %.3f\00", align 1
@.str.2 = private unnamed_addr constant [6 x i8] c"%.9g\0A\00", align 1
@stdout = external local_unnamed_addr global ptr, align 8

; Function Attrs: nofree noinline norecurse nosync nounwind memory(none) uwtable
define dso_local float @compensated_sum(i32 noundef %0) local_unnamed_addr #0 {
  %2 = icmp slt i32 %0, 1
  br i1 %2, label %19, label %3

3:                                                ; preds = %1
  %4 = and i32 %0, 1
  %5 = icmp eq i32 %0, 1
  br i1 %5, label %10, label %6

6:                                                ; preds = %3
  %7 = and i32 %0, 2147483646
  br label %21

8:                                                ; preds = %21
  %9 = icmp eq i32 %4, 0
  br i1 %9, label %19, label %10

10:                                               ; preds = %8, %3
  %11 = phi float [ 0.000000e+00, %3 ], [ %36, %8 ]
  %12 = phi float [ 0.000000e+00, %3 ], [ %38, %8 ]
  %13 = phi i32 [ 1, %3 ], [ %39, %8 ]
  %14 = icmp ne i32 %4, 0
  tail call void @llvm.assume(i1 %14)
  %15 = uitofp nneg i32 %13 to float
  %16 = fdiv float 1.000000e+00, %15
  %17 = fsub float %16, %12
  %18 = fadd float %11, %17
  br label %19

19:                                               ; preds = %10, %8, %1
  %20 = phi float [ 0.000000e+00, %1 ], [ %36, %8 ], [ %18, %10 ]
  ret float %20

21:                                               ; preds = %21, %6
  %22 = phi float [ 0.000000e+00, %6 ], [ %36, %21 ]
  %23 = phi float [ 0.000000e+00, %6 ], [ %38, %21 ]
  %24 = phi i32 [ 1, %6 ], [ %39, %21 ]
  %25 = phi i32 [ 0, %6 ], [ %40, %21 ]
  %26 = uitofp nneg i32 %24 to float
  %27 = fdiv float 1.000000e+00, %26
  %28 = fsub float %27, %23
  %29 = fadd float %22, %28
  %30 = add nuw i32 %24, 1
  %31 = uitofp nneg i32 %30 to float
  %32 = fdiv float 1.000000e+00, %31
  %33 = fsub float %22, %29
  %34 = fadd float %28, %33
  %35 = fadd float %32, %34
  %36 = fadd float %29, %35
  %37 = fsub float %36, %29
  %38 = fsub float %37, %35
  %39 = add nuw i32 %24, 2
  %40 = add i32 %25, 2
  %41 = icmp eq i32 %40, %7
  br i1 %41, label %8, label %21, !llvm.loop !8
}

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #1 {
  br label %5

1:                                                ; preds = %30
  %2 = tail call float @compensated_sum(i32 noundef 300)
  %3 = fpext float %2 to double
  %4 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, double noundef %3)
  ret i32 0

5:                                                ; preds = %0, %30
  %6 = phi i64 [ 0, %0 ], [ %33, %30 ]
  %7 = getelementptr inbounds nuw double, ptr @samples, i64 %6
  %8 = load double, ptr %7, align 8, !tbaa !10
  %9 = fptrunc double %8 to float
  %10 = fpext float %9 to double
  %11 = tail call double @llvm.fabs.f64(double %8)
  %12 = tail call double @llvm.sqrt.f64(double %11)
  %13 = tail call double @llvm.floor.f64(double %8)
  %14 = tail call double @llvm.round.f64(double %8)
  %15 = tail call double @llvm.copysign.f64(double 2.000000e+00, double %8)
  %16 = fsub double %8, %8
  %17 = fcmp uno double %16, 0.000000e+00
  %18 = zext i1 %17 to i32
  %19 = bitcast double %8 to i64
  %20 = lshr i64 %19, 63
  %21 = trunc nuw nsw i64 %20 to i32
  %22 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %8, double noundef %10, double noundef %12, double noundef %13, double noundef %14, double noundef %15, i32 noundef %18, i32 noundef %21)
  %23 = fcmp ueq double %11, 0x7FF0000000000000
  br i1 %23, label %30, label %24

24:                                               ; preds = %5
  %25 = fptosi double %8 to i64
  %26 = frem nnan double %8, 7.500000e-01
  %27 = fptoui double %11 to i64
  %28 = uitofp i64 %27 to double
  %29 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i64 noundef %25, double noundef %26, double noundef %28)
  br label %30

30:                                               ; preds = %24, %5
  %31 = load ptr, ptr @stdout, align 8, !tbaa !12
  %32 = tail call i32 @putc(i32 noundef 10, ptr noundef %31)
  %33 = add nuw nsw i64 %6, 1
  %34 = icmp eq i64 %33, 9
  br i1 %34, label %1, label %5, !llvm.loop !15
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.floor.f64(double) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.round.f64(double) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.copysign.f64(double, double) #3

; Function Attrs: nofree nounwind
declare noundef i32 @putc(i32 noundef, ptr noundef captures(none)) local_unnamed_addr #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.sqrt.f64(double) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #5

attributes #0 = { nofree noinline norecurse nosync nounwind memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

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
!9 = !{!"llvm.loop.mustprogress"}
!10 = !{!11, !11, i64 0}
!11 = !{!"double", !6, i64 0}
!12 = !{!13, !13, i64 0}
!13 = !{!"p1 _ZTS8_IO_FILE", !14, i64 0}
!14 = !{!"any pointer", !6, i64 0}
!15 = distinct !{!15, !9}
