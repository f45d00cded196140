; ModuleID = 'floats.c'
source_filename = "floats.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@samples = dso_local global [9 x double] [double 0.000000e+00, double -0.000000e+00, double 1.000000e-01, double -2.500000e+00, double 3.500000e+00, double 1.000000e-310, double 0x4170000010000000, double 0x430C6BF526340004, double 0x7FF0000000000000], align 16
@.str = private unnamed_addr constant [29 x i8] c"%a %.9g %.17g %g %g %g %d %d\00", align 1
@.str.1 = private unnamed_addr constant [13 x i8] c" %ld %e %.3f\00", align 1
@.str.2 = private unnamed_addr constant [6 x i8] c"%.9g\0A\00", align 1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local float @compensated_sum(i32 noundef %0) #0 {
  %2 = alloca i32, align 4
  %3 = alloca float, align 4
  %4 = alloca float, align 4
  %5 = alloca i32, align 4
  %6 = alloca float, align 4
  %7 = alloca float, align 4
  store i32 %0, ptr %2, align 4
  store float 0.000000e+00, ptr %3, align 4
  store float 0.000000e+00, ptr %4, align 4
  store i32 1, ptr %5, align 4
  br label %8

8:                                                ; preds = %27, %1
  %9 = load i32, ptr %5, align 4
  %10 = load i32, ptr %2, align 4
  %11 = icmp sle i32 %9, %10
  br i1 %11, label %12, label %30

12:                                               ; preds = %8
  %13 = load i32, ptr %5, align 4
  %14 = sitofp i32 %13 to float
  %15 = fdiv float 1.000000e+00, %14
  %16 = load float, ptr %4, align 4
  %17 = fsub float %15, %16
  store float %17, ptr %6, align 4
  %18 = load float, ptr %3, align 4
  %19 = load float, ptr %6, align 4
  %20 = fadd float %18, %19
  store float %20, ptr %7, align 4
  %21 = load float, ptr %7, align 4
  %22 = load float, ptr %3, align 4
  %23 = fsub float %21, %22
  %24 = load float, ptr %6, align 4
  %25 = fsub float %23, %24
  store float %25, ptr %4, align 4
  %26 = load float, ptr %7, align 4
  store float %26, ptr %3, align 4
  br label %27

27:                                               ; preds = %12
  %28 = load i32, ptr %5, align 4
  %29 = add nsw i32 %28, 1
  store i32 %29, ptr %5, align 4
  br label %8, !llvm.loop !5

30:                                               ; preds = %8
  %31 = load float, ptr %3, align 4
  ret float %31
}

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @main() #0 {
  %1 = alloca i32, align 4
  %2 = alloca i32, align 4
  %3 = alloca double, align 8
  store i32 0, ptr %1, align 4
  store i32 0, ptr %2, align 4
  br label %4

4:                                                ; preds = %52, %0
  %5 = load i32, ptr %2, align 4
  %6 = zext i32 %5 to i64
  %7 = icmp ult i64 %6, 9
  br i1 %7, label %8, label %55

8:                                                ; preds = %4
  %9 = load i32, ptr %2, align 4
  %10 = zext i32 %9 to i64
  %11 = getelementptr inbounds nuw [9 x double], ptr @samples, i64 0, i64 %10
  %12 = load double, ptr %11, align 8
  store double %12, ptr %3, align 8
  %13 = load double, ptr %3, align 8
  %14 = load double, ptr %3, align 8
  %15 = fptrunc double %14 to float
  %16 = fpext float %15 to double
  %17 = load double, ptr %3, align 8
  %18 = call double @llvm.fabs.f64(double %17)
  %19 = call double @sqrt(double noundef %18) #4
  %20 = load double, ptr %3, align 8
  %21 = call double @llvm.floor.f64(double %20)
  %22 = load double, ptr %3, align 8
  %23 = call double @llvm.round.f64(double %22)
  %24 = load double, ptr %3, align 8
  %25 = call double @llvm.copysign.f64(double 2.000000e+00, double %24)
  %26 = load double, ptr %3, align 8
  %27 = load double, ptr %3, align 8
  %28 = fsub double %26, %27
  %29 = call i1 @llvm.is.fpclass.f64(double %28, i32 3)
  %30 = zext i1 %29 to i32
  %31 = load double, ptr %3, align 8
  %32 = bitcast double %31 to i64
  %33 = icmp slt i64 %32, 0
  %34 = xor i1 %33, true
  %35 = xor i1 %34, true
  %36 = zext i1 %35 to i32
  %37 = call i32 (ptr, ...) @printf(ptr noundef @.str, double noundef %13, double noundef %16, double noundef %19, double noundef %21, double noundef %23, double noundef %25, i32 noundef %30, i32 noundef %36)
  %38 = load double, ptr %3, align 8
  %39 = call i1 @llvm.is.fpclass.f64(double %38, i32 504)
  br i1 %39, label %40, label %50

40:                                               ; preds = %8
  %41 = load double, ptr %3, align 8
  %42 = fptosi double %41 to i64
  %43 = load double, ptr %3, align 8
  %44 = call double @fmod(double noundef %43, double noundef 7.500000e-01) #4
  %45 = load double, ptr %3, align 8
  %46 = call double @llvm.fabs.f64(double %45)
  %47 = fptoui double %46 to i64
  %48 = uitofp i64 %47 to double
  %49 = call i32 (ptr, ...) @printf(ptr noundef @.str.1, i64 noundef %42, double noundef %44, double noundef %48)
  br label %50

50:                                               ; preds = %40, %8
  %51 = call i32 @putchar(i32 noundef 10)
  br label %52

52:                                               ; preds = %50
  %53 = load i32, ptr %2, align 4
  %54 = add i32 %53, 1
  store i32 %54, ptr %2, align 4
  br label %4, !llvm.loop !7

55:                                               ; preds = %4
  %56 = call float @compensated_sum(i32 noundef 300)
  %57 = fpext float %56 to double
  %58 = call i32 (ptr, ...) @printf(ptr noundef @.str.2, double noundef %57)
  ret i32 0
}

declare i32 @printf(ptr noundef, ...) #1

; Function Attrs: nounwind
declare double @sqrt(double noundef) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.floor.f64(double) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.round.f64(double) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.copysign.f64(double, double) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f64(double, i32 immarg) #3

; Function Attrs: nounwind
declare double @fmod(double noundef, double noundef) #2

declare i32 @putchar(i32 noundef) #1

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
