; ModuleID = 'varargs.c'
source_filename = "varargs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.__va_list_tag = type { i32, i32, ptr, ptr }
%struct.large = type { [4 x i64] }
%struct.pair = type { double, i64 }

@.str = private unnamed_addr constant [4 x i8] c"%g\0A\00", align 1
@.str.1 = private unnamed_addr constant [10 x i8] c"iiiiiiiii\00", align 1
@.str.2 = private unnamed_addr constant [12 x i8] c"dddddddddid\00", align 1
@.str.3 = private unnamed_addr constant [8 x i8] c"spwlipw\00", align 1
@.str.4 = private unnamed_addr constant [2 x i8] c"A\00", align 1
@constinit = private constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
@.str.5 = private unnamed_addr constant [19 x i8] c"%5d|%-6s|%.2f|%lx\0A\00", align 1
@.str.6 = private unnamed_addr constant [5 x i8] c"left\00", align 1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local double @mixed(ptr noundef %0, ...) #0 {
  %2 = alloca ptr, align 8
  %3 = alloca [1 x %struct.__va_list_tag], align 16
  %4 = alloca double, align 8
  %5 = alloca i128, align 16
  %6 = alloca %struct.large, align 8
  %7 = alloca %struct.pair, align 8
  %8 = alloca %struct.pair, align 8
  store ptr %0, ptr %2, align 8
  %9 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  call void @llvm.va_start.p0(ptr %9)
  store double 0.000000e+00, ptr %4, align 8
  br label %10

10:                                               ; preds = %176, %1
  %11 = load ptr, ptr %2, align 8
  %12 = load i8, ptr %11, align 1
  %13 = icmp ne i8 %12, 0
  br i1 %13, label %14, label %179

14:                                               ; preds = %10
  %15 = load double, ptr %4, align 8
  %16 = fmul double %15, 2.000000e+00
  store double %16, ptr %4, align 8
  %17 = load ptr, ptr %2, align 8
  %18 = load i8, ptr %17, align 1
  %19 = sext i8 %18 to i32
  %20 = icmp eq i32 %19, 105
  br i1 %20, label %21, label %41

21:                                               ; preds = %14
  %22 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %23 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %22, i32 0, i32 0
  %24 = load i32, ptr %23, align 16
  %25 = icmp ule i32 %24, 40
  br i1 %25, label %26, label %31

26:                                               ; preds = %21
  %27 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %22, i32 0, i32 3
  %28 = load ptr, ptr %27, align 16
  %29 = getelementptr i8, ptr %28, i32 %24
  %30 = add i32 %24, 8
  store i32 %30, ptr %23, align 16
  br label %35

31:                                               ; preds = %21
  %32 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %22, i32 0, i32 2
  %33 = load ptr, ptr %32, align 8
  %34 = getelementptr i8, ptr %33, i32 8
  store ptr %34, ptr %32, align 8
  br label %35

35:                                               ; preds = %31, %26
  %36 = phi ptr [ %29, %26 ], [ %33, %31 ]
  %37 = load i32, ptr %36, align 4
  %38 = sitofp i32 %37 to double
  %39 = load double, ptr %4, align 8
  %40 = fadd double %39, %38
  store double %40, ptr %4, align 8
  br label %41

41:                                               ; preds = %35, %14
  %42 = load ptr, ptr %2, align 8
  %43 = load i8, ptr %42, align 1
  %44 = sext i8 %43 to i32
  %45 = icmp eq i32 %44, 100
  br i1 %45, label %46, label %65

46:                                               ; preds = %41
  %47 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %48 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %47, i32 0, i32 1
  %49 = load i32, ptr %48, align 4
  %50 = icmp ule i32 %49, 160
  br i1 %50, label %51, label %56

51:                                               ; preds = %46
  %52 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %47, i32 0, i32 3
  %53 = load ptr, ptr %52, align 16
  %54 = getelementptr i8, ptr %53, i32 %49
  %55 = add i32 %49, 16
  store i32 %55, ptr %48, align 4
  br label %60

56:                                               ; preds = %46
  %57 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %47, i32 0, i32 2
  %58 = load ptr, ptr %57, align 8
  %59 = getelementptr i8, ptr %58, i32 8
  store ptr %59, ptr %57, align 8
  br label %60

60:                                               ; preds = %56, %51
  %61 = phi ptr [ %54, %51 ], [ %58, %56 ]
  %62 = load double, ptr %61, align 8
  %63 = load double, ptr %4, align 8
  %64 = fadd double %63, %62
  store double %64, ptr %4, align 8
  br label %65

65:                                               ; preds = %60, %41
  %66 = load ptr, ptr %2, align 8
  %67 = load i8, ptr %66, align 1
  %68 = sext i8 %67 to i32
  %69 = icmp eq i32 %68, 115
  br i1 %69, label %70, label %92

70:                                               ; preds = %65
  %71 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %72 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %71, i32 0, i32 0
  %73 = load i32, ptr %72, align 16
  %74 = icmp ule i32 %73, 40
  br i1 %74, label %75, label %80

75:                                               ; preds = %70
  %76 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %71, i32 0, i32 3
  %77 = load ptr, ptr %76, align 16
  %78 = getelementptr i8, ptr %77, i32 %73
  %79 = add i32 %73, 8
  store i32 %79, ptr %72, align 16
  br label %84

80:                                               ; preds = %70
  %81 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %71, i32 0, i32 2
  %82 = load ptr, ptr %81, align 8
  %83 = getelementptr i8, ptr %82, i32 8
  store ptr %83, ptr %81, align 8
  br label %84

84:                                               ; preds = %80, %75
  %85 = phi ptr [ %78, %75 ], [ %82, %80 ]
  %86 = load ptr, ptr %85, align 8
  %87 = load i8, ptr %86, align 1
  %88 = sext i8 %87 to i32
  %89 = sitofp i32 %88 to double
  %90 = load double, ptr %4, align 8
  %91 = fadd double %90, %89
  store double %91, ptr %4, align 8
  br label %92

92:                                               ; preds = %84, %65
  %93 = load ptr, ptr %2, align 8
  %94 = load i8, ptr %93, align 1
  %95 = sext i8 %94 to i32
  %96 = icmp eq i32 %95, 119
  br i1 %96, label %97, label %121

97:                                               ; preds = %92
  %98 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %99 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %98, i32 0, i32 0
  %100 = load i32, ptr %99, align 16
  %101 = icmp ule i32 %100, 32
  br i1 %101, label %102, label %107

102:                                              ; preds = %97
  %103 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %98, i32 0, i32 3
  %104 = load ptr, ptr %103, align 16
  %105 = getelementptr i8, ptr %104, i32 %100
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %5, ptr align 8 %105, i64 16, i1 false)
  %106 = add i32 %100, 16
  store i32 %106, ptr %99, align 16
  br label %113

107:                                              ; preds = %97
  %108 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %98, i32 0, i32 2
  %109 = load ptr, ptr %108, align 8
  %110 = getelementptr inbounds i8, ptr %109, i32 15
  %111 = call ptr @llvm.ptrmask.p0.i64(ptr %110, i64 -16)
  %112 = getelementptr i8, ptr %111, i32 16
  store ptr %112, ptr %108, align 8
  br label %113

113:                                              ; preds = %107, %102
  %114 = phi ptr [ %5, %102 ], [ %111, %107 ]
  %115 = load i128, ptr %114, align 16
  %116 = ashr i128 %115, 64
  %117 = trunc i128 %116 to i64
  %118 = sitofp i64 %117 to double
  %119 = load double, ptr %4, align 8
  %120 = fadd double %119, %118
  store double %120, ptr %4, align 8
  br label %121

121:                                              ; preds = %113, %92
  %122 = load ptr, ptr %2, align 8
  %123 = load i8, ptr %122, align 1
  %124 = sext i8 %123 to i32
  %125 = icmp eq i32 %124, 108
  br i1 %125, label %126, label %137

126:                                              ; preds = %121
  %127 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %128 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %127, i32 0, i32 2
  %129 = load ptr, ptr %128, align 8
  %130 = getelementptr i8, ptr %129, i32 32
  store ptr %130, ptr %128, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %6, ptr align 8 %129, i64 32, i1 false)
  %131 = getelementptr inbounds nuw %struct.large, ptr %6, i32 0, i32 0
  %132 = getelementptr inbounds [4 x i64], ptr %131, i64 0, i64 3
  %133 = load i64, ptr %132, align 8
  %134 = sitofp i64 %133 to double
  %135 = load double, ptr %4, align 8
  %136 = fadd double %135, %134
  store double %136, ptr %4, align 8
  br label %137

137:                                              ; preds = %126, %121
  %138 = load ptr, ptr %2, align 8
  %139 = load i8, ptr %138, align 1
  %140 = sext i8 %139 to i32
  %141 = icmp eq i32 %140, 112
  br i1 %141, label %142, label %175

142:                                              ; preds = %137
  %143 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  %144 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %143, i32 0, i32 0
  %145 = load i32, ptr %144, align 16
  %146 = icmp ule i32 %145, 40
  %147 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %143, i32 0, i32 1
  %148 = load i32, ptr %147, align 4
  %149 = icmp ule i32 %148, 160
  %150 = and i1 %146, %149
  br i1 %150, label %151, label %162

151:                                              ; preds = %142
  %152 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %143, i32 0, i32 3
  %153 = load ptr, ptr %152, align 16
  %154 = getelementptr i8, ptr %153, i32 %145
  %155 = getelementptr i8, ptr %153, i32 %148
  %156 = load double, ptr %155, align 8
  %157 = getelementptr inbounds nuw { double, i64 }, ptr %8, i32 0, i32 0
  store double %156, ptr %157, align 8
  %158 = load i64, ptr %154, align 8
  %159 = getelementptr inbounds nuw { double, i64 }, ptr %8, i32 0, i32 1
  store i64 %158, ptr %159, align 8
  %160 = add i32 %145, 8
  store i32 %160, ptr %144, align 16
  %161 = add i32 %148, 16
  store i32 %161, ptr %147, align 4
  br label %166

162:                                              ; preds = %142
  %163 = getelementptr inbounds nuw %struct.__va_list_tag, ptr %143, i32 0, i32 2
  %164 = load ptr, ptr %163, align 8
  %165 = getelementptr i8, ptr %164, i32 16
  store ptr %165, ptr %163, align 8
  br label %166

166:                                              ; preds = %162, %151
  %167 = phi ptr [ %8, %151 ], [ %164, %162 ]
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %7, ptr align 8 %167, i64 16, i1 false)
  %168 = getelementptr inbounds nuw %struct.pair, ptr %7, i32 0, i32 0
  %169 = load double, ptr %168, align 8
  %170 = getelementptr inbounds nuw %struct.pair, ptr %7, i32 0, i32 1
  %171 = load i64, ptr %170, align 8
  %172 = sitofp i64 %171 to double
  %173 = load double, ptr %4, align 8
  %174 = call double @llvm.fmuladd.f64(double %169, double %172, double %173)
  store double %174, ptr %4, align 8
  br label %175

175:                                              ; preds = %166, %137
  br label %176

176:                                              ; preds = %175
  %177 = load ptr, ptr %2, align 8
  %178 = getelementptr inbounds nuw i8, ptr %177, i32 1
  store ptr %178, ptr %2, align 8
  br label %10, !llvm.loop !5

179:                                              ; preds = %10
  %180 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %3, i64 0, i64 0
  call void @llvm.va_end.p0(ptr %180)
  %181 = load double, ptr %4, align 8
  ret double %181
}

; Function Attrs: nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #1

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn
declare void @llvm.va_end.p0(ptr) #1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @twice(ptr noundef %0, ...) #0 {
  %2 = alloca ptr, align 8
  %3 = alloca [12 x i8], align 1
  %4 = alloca [1 x %struct.__va_list_tag], align 16
  %5 = alloca [1 x %struct.__va_list_tag], align 16
  %6 = alloca i32, align 4
  store ptr %0, ptr %2, align 8
  %7 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %4, i64 0, i64 0
  call void @llvm.va_start.p0(ptr %7)
  %8 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %5, i64 0, i64 0
  %9 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %4, i64 0, i64 0
  call void @llvm.va_copy.p0(ptr %8, ptr %9)
  %10 = getelementptr inbounds [12 x i8], ptr %3, i64 0, i64 0
  %11 = load ptr, ptr %2, align 8
  %12 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %4, i64 0, i64 0
  %13 = call i32 @vsnprintf(ptr noundef %10, i64 noundef 12, ptr noundef %11, ptr noundef %12) #6
  store i32 %13, ptr %6, align 4
  %14 = load ptr, ptr %2, align 8
  %15 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %5, i64 0, i64 0
  %16 = call i32 @vprintf(ptr noundef %14, ptr noundef %15) #6
  %17 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %4, i64 0, i64 0
  call void @llvm.va_end.p0(ptr %17)
  %18 = getelementptr inbounds [1 x %struct.__va_list_tag], ptr %5, i64 0, i64 0
  call void @llvm.va_end.p0(ptr %18)
  %19 = getelementptr inbounds [12 x i8], ptr %3, i64 0, i64 0
  %20 = call i32 @puts(ptr noundef %19)
  %21 = load i32, ptr %6, align 4
  ret i32 %21
}

; Function Attrs: nocallback nofree nosync nounwind willreturn
declare void @llvm.va_copy.p0(ptr, ptr) #1

; Function Attrs: nounwind
declare i32 @vsnprintf(ptr noundef, i64 noundef, ptr noundef, ptr noundef) #4

; Function Attrs: nounwind
declare i32 @vprintf(ptr noundef, ptr noundef) #4

declare i32 @puts(ptr noundef) #5

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @main() #0 {
  %1 = alloca i32, align 4
  %2 = alloca %struct.pair, align 8
  %3 = alloca %struct.large, align 8
  %4 = alloca %struct.pair, align 8
  store i32 0, ptr %1, align 4
  %5 = call double (ptr, ...) @mixed(ptr noundef @.str.1, i32 noundef 1, i32 noundef -2, i32 noundef 3, i32 noundef -4, i32 noundef 5, i32 noundef -6, i32 noundef 7, i32 noundef -8, i32 noundef 9)
  %6 = call i32 (ptr, ...) @printf(ptr noundef @.str, double noundef %5)
  %7 = call double (ptr, ...) @mixed(ptr noundef @.str.2, double noundef 5.000000e-01, double noundef 1.500000e+00, double noundef 2.500000e+00, double noundef 3.500000e+00, double noundef 4.500000e+00, double noundef 5.500000e+00, double noundef 6.500000e+00, double noundef 7.500000e+00, double noundef 8.500000e+00, i32 noundef 3, double noundef 9.500000e+00)
  %8 = call i32 (ptr, ...) @printf(ptr noundef @.str, double noundef %7)
  %9 = getelementptr inbounds nuw %struct.pair, ptr %2, i32 0, i32 0
  store double 2.500000e-01, ptr %9, align 8
  %10 = getelementptr inbounds nuw %struct.pair, ptr %2, i32 0, i32 1
  store i64 8, ptr %10, align 8
  %11 = getelementptr inbounds nuw %struct.large, ptr %3, i32 0, i32 0
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %11, ptr align 8 @constinit, i64 32, i1 false)
  %12 = getelementptr inbounds nuw %struct.pair, ptr %4, i32 0, i32 0
  store double 1.500000e+00, ptr %12, align 8
  %13 = getelementptr inbounds nuw %struct.pair, ptr %4, i32 0, i32 1
  store i64 -2, ptr %13, align 8
  %14 = getelementptr inbounds nuw { double, i64 }, ptr %2, i32 0, i32 0
  %15 = load double, ptr %14, align 8
  %16 = getelementptr inbounds nuw { double, i64 }, ptr %2, i32 0, i32 1
  %17 = load i64, ptr %16, align 8
  %18 = call double (ptr, ...) @mixed(ptr noundef @.str.3, ptr noundef @.str.4, double %15, i64 %17, i128 noundef 92233720368547758080, ptr noundef byval(%struct.large) align 8 %3, i32 noundef 7, ptr noundef byval(%struct.pair) align 8 %4, i128 noundef 166020696663385964544)
  %19 = call i32 (ptr, ...) @printf(ptr noundef @.str, double noundef %18)
  %20 = call i32 (ptr, ...) @twice(ptr noundef @.str.5, i32 noundef -42, ptr noundef @.str.6, double noundef 3.141590e+00, i64 noundef -81985529216486896)
  ret i32 %20
}

declare i32 @printf(ptr noundef, ...) #5

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
