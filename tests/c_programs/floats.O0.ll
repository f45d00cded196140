; ModuleID = 'floats.c'
source_filename = "floats.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@start = dso_local global double 2.000000e+00, align 8
@zero = dso_local global double 0.000000e+00, align 8
@.str = private unnamed_addr constant [12 x i8] c"%.17g %.9g\0A\00", align 1
@.str.1 = private unnamed_addr constant [16 x i8] c"%d %d %d %g %g\0A\00", align 1
@.str.2 = private unnamed_addr constant [16 x i8] c"%lu %.1f %d %g\0A\00", align 1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @main() #0 {
  %1 = alloca i32, align 4
  %2 = alloca float, align 4
  %3 = alloca i32, align 4
  %4 = alloca double, align 8
  %5 = alloca double, align 8
  %6 = alloca i64, align 8
  store i32 0, ptr %1, align 4
  store float 0.000000e+00, ptr %2, align 4
  store i32 1, ptr %3, align 4
  br label %7

7:                                                ; preds = %18, %0
  %8 = load i32, ptr %3, align 4
  %9 = icmp sle i32 %8, 100
  br i1 %9, label %10, label %21

10:                                               ; preds = %7
  %11 = load volatile double, ptr @start, align 8
  %12 = fptrunc double %11 to float
  %13 = load i32, ptr %3, align 4
  %14 = sitofp i32 %13 to float
  %15 = fdiv float %12, %14
  %16 = load float, ptr %2, align 4
  %17 = fadd float %16, %15
  store float %17, ptr %2, align 4
  br label %18

18:                                               ; preds = %10
  %19 = load i32, ptr %3, align 4
  %20 = add nsw i32 %19, 1
  store i32 %20, ptr %3, align 4
  br label %7, !llvm.loop !5

21:                                               ; preds = %7
  %22 = load volatile double, ptr @start, align 8
  %23 = call double @square_root(double noundef %22)
  %24 = load float, ptr %2, align 4
  %25 = fpext float %24 to double
  %26 = call i32 (ptr, ...) @printf(ptr noundef @.str, double noundef %23, double noundef %25)
  %27 = load volatile double, ptr @zero, align 8
  %28 = load volatile double, ptr @zero, align 8
  %29 = fdiv double %27, %28
  store double %29, ptr %4, align 8
  %30 = load volatile double, ptr @zero, align 8
  %31 = fneg double %30
  store double %31, ptr %5, align 8
  %32 = load double, ptr %4, align 8
  %33 = load double, ptr %4, align 8
  %34 = fcmp oeq double %32, %33
  %35 = zext i1 %34 to i32
  %36 = load double, ptr %4, align 8
  %37 = load double, ptr %4, align 8
  %38 = fcmp une double %36, %37
  %39 = zext i1 %38 to i32
  %40 = load double, ptr %4, align 8
  %41 = fcmp olt double %40, 1.000000e+00
  %42 = xor i1 %41, true
  %43 = zext i1 %42 to i32
  %44 = load double, ptr %5, align 8
  %45 = load double, ptr %5, align 8
  %46 = fdiv double 1.000000e+00, %45
  %47 = call i32 (ptr, ...) @printf(ptr noundef @.str.1, i32 noundef %35, i32 noundef %39, i32 noundef %43, double noundef %44, double noundef %46)
  %48 = load volatile double, ptr @start, align 8
  %49 = fmul double %48, 6.000000e+18
  %50 = fptoui double %49 to i64
  store i64 %50, ptr %6, align 8
  %51 = load i64, ptr %6, align 8
  %52 = load i64, ptr %6, align 8
  %53 = uitofp i64 %52 to float
  %54 = fpext float %53 to double
  %55 = load volatile double, ptr @start, align 8
  %56 = fneg double %55
  %57 = fmul double %56, 1.750000e+00
  %58 = fptosi double %57 to i32
  %59 = load volatile double, ptr @start, align 8
  %60 = fsub double %59, 7.500000e+00
  %61 = call double @llvm.fabs.f64(double %60)
  %62 = call i32 (ptr, ...) @printf(ptr noundef @.str.2, i64 noundef %51, double noundef %54, i32 noundef %58, double noundef %61)
  ret i32 0
}

declare i32 @printf(ptr noundef, ...) #1

; Function Attrs: noinline nounwind optnone uwtable
define internal double @square_root(double noundef %0) #0 {
  %2 = alloca double, align 8
  %3 = alloca double, align 8
  %4 = alloca i32, align 4
  store double %0, ptr %2, align 8
  %5 = load double, ptr %2, align 8
  store double %5, ptr %3, align 8
  store i32 0, ptr %4, align 4
  br label %6

6:                                                ; preds = %16, %1
  %7 = load i32, ptr %4, align 4
  %8 = icmp slt i32 %7, 8
  br i1 %8, label %9, label %19

9:                                                ; preds = %6
  %10 = load double, ptr %3, align 8
  %11 = load double, ptr %2, align 8
  %12 = load double, ptr %3, align 8
  %13 = fdiv double %11, %12
  %14 = fadd double %10, %13
  %15 = fdiv double %14, 2.000000e+00
  store double %15, ptr %3, align 8
  br label %16

16:                                               ; preds = %9
  %17 = load i32, ptr %4, align 4
  %18 = add nsw i32 %17, 1
  store i32 %18, ptr %4, align 4
  br label %6, !llvm.loop !7

19:                                               ; preds = %6
  %20 = load double, ptr %3, align 8
  ret double %20
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #2

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
