; ModuleID = 'floats.c'
source_filename = "floats.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@start = dso_local global double 2.000000e+00, align 8
@zero = dso_local global double 0.000000e+00, align 8
@.str = private unnamed_addr constant [12 x i8] c"%.17g %.9g\0A\00", align 1
@.str.1 = private unnamed_addr constant [16 x i8] c"%d %d %d %g %g\0A\00", align 1
@.str.2 = private unnamed_addr constant [16 x i8] c"%lu %.1f %d %g\0A\00", align 1

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  br label %54

1:                                                ; preds = %54
  %2 = load volatile double, ptr @start, align 8, !tbaa !8
  %3 = fdiv double %2, %2
  %4 = fadd double %2, %3
  %5 = fmul double %4, 5.000000e-01
  %6 = fdiv double %2, %5
  %7 = fadd double %5, %6
  %8 = fmul double %7, 5.000000e-01
  %9 = fdiv double %2, %8
  %10 = fadd double %8, %9
  %11 = fmul double %10, 5.000000e-01
  %12 = fdiv double %2, %11
  %13 = fadd double %11, %12
  %14 = fmul double %13, 5.000000e-01
  %15 = fdiv double %2, %14
  %16 = fadd double %14, %15
  %17 = fmul double %16, 5.000000e-01
  %18 = fdiv double %2, %17
  %19 = fadd double %17, %18
  %20 = fmul double %19, 5.000000e-01
  %21 = fdiv double %2, %20
  %22 = fadd double %20, %21
  %23 = fmul double %22, 5.000000e-01
  %24 = fdiv double %2, %23
  %25 = fadd double %23, %24
  %26 = fmul double %25, 5.000000e-01
  %27 = fpext float %79 to double
  %28 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %26, double noundef %27)
  %29 = load volatile double, ptr @zero, align 8, !tbaa !8
  %30 = load volatile double, ptr @zero, align 8, !tbaa !8
  %31 = fdiv double %29, %30
  %32 = load volatile double, ptr @zero, align 8, !tbaa !8
  %33 = fneg double %32
  %34 = fcmp ord double %31, 0.000000e+00
  %35 = zext i1 %34 to i32
  %36 = fcmp uno double %31, 0.000000e+00
  %37 = zext i1 %36 to i32
  %38 = fcmp uge double %31, 1.000000e+00
  %39 = zext i1 %38 to i32
  %40 = fdiv double -1.000000e+00, %32
  %41 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.1, i32 noundef %35, i32 noundef %37, i32 noundef %39, double noundef %33, double noundef %40)
  %42 = load volatile double, ptr @start, align 8, !tbaa !8
  %43 = fmul double %42, 6.000000e+18
  %44 = fptoui double %43 to i64
  %45 = uitofp i64 %44 to float
  %46 = fpext float %45 to double
  %47 = load volatile double, ptr @start, align 8, !tbaa !8
  %48 = fmul double %47, -1.750000e+00
  %49 = fptosi double %48 to i32
  %50 = load volatile double, ptr @start, align 8, !tbaa !8
  %51 = fadd double %50, -7.500000e+00
  %52 = tail call double @llvm.fabs.f64(double %51)
  %53 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.2, i64 noundef %44, double noundef %46, i32 noundef %49, double noundef %52)
  ret i32 0

54:                                               ; preds = %54, %0
  %55 = phi float [ 0.000000e+00, %0 ], [ %79, %54 ]
  %56 = phi i32 [ 1, %0 ], [ %80, %54 ]
  %57 = load volatile double, ptr @start, align 8, !tbaa !8
  %58 = fptrunc double %57 to float
  %59 = uitofp nneg i32 %56 to float
  %60 = fdiv float %58, %59
  %61 = fadd float %55, %60
  %62 = add nuw nsw i32 %56, 1
  %63 = load volatile double, ptr @start, align 8, !tbaa !8
  %64 = fptrunc double %63 to float
  %65 = uitofp nneg i32 %62 to float
  %66 = fdiv float %64, %65
  %67 = fadd float %61, %66
  %68 = add nuw nsw i32 %56, 2
  %69 = load volatile double, ptr @start, align 8, !tbaa !8
  %70 = fptrunc double %69 to float
  %71 = uitofp nneg i32 %68 to float
  %72 = fdiv float %70, %71
  %73 = fadd float %67, %72
  %74 = add nuw nsw i32 %56, 3
  %75 = load volatile double, ptr @start, align 8, !tbaa !8
  %76 = fptrunc double %75 to float
  %77 = uitofp nneg i32 %74 to float
  %78 = fdiv float %76, %77
  %79 = fadd float %73, %78
  %80 = add nuw nsw i32 %56, 4
  %81 = icmp eq i32 %80, 101
  br i1 %81, label %1, label %54, !llvm.loop !10
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #2

attributes #0 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!8 = !{!9, !9, i64 0}
!9 = !{!"double", !6, i64 0}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
