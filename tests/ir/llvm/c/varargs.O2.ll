; ModuleID = 'varargs.c'
source_filename = "varargs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.__va_list_tag = type { i32, i32, ptr, ptr }
%struct.pair = type { double, i64 }
%struct.large = type { [4 x i64] }

@.str = private unnamed_addr constant [4 x i8] c"%g\0A\00", align 1
@.str.1 = private unnamed_addr constant [10 x i8] c"iiiiiiiii\00", align 1
@.str.2 = private unnamed_addr constant [12 x i8] c"dddddddddid\00", align 1
@.str.3 = private unnamed_addr constant [8 x i8] c"spwlipw\00", align 1
@.str.4 = private unnamed_addr constant [2 x i8] c"A\00", align 1
@constinit = private unnamed_addr constant [4 x i64] [i64 1, i64 2, i64 3, i64 4], align 8
@.str.5 = private unnamed_addr constant [19 x i8] c"%5d|%-6s|%.2f|%lx\0A\00", align 1
@.str.6 = private unnamed_addr constant [5 x i8] c"left\00", align 1
@stdout = external local_unnamed_addr global ptr, align 8

; Function Attrs: nofree noinline norecurse nosync nounwind uwtable
define dso_local double @mixed(ptr noundef readonly captures(none) %0, ...) local_unnamed_addr #0 {
  %2 = alloca [1 x %struct.__va_list_tag], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #7
  call void @llvm.va_start.p0(ptr nonnull %2)
  %3 = load i8, ptr %0, align 1, !tbaa !8
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %128, label %5

5:                                                ; preds = %1
  %6 = load i32, ptr %2, align 16
  %7 = getelementptr inbounds nuw i8, ptr %2, i64 4
  %8 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %9 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %10 = load ptr, ptr %9, align 16
  %11 = load i32, ptr %7, align 4
  %12 = load ptr, ptr %8, align 8
  br label %13

13:                                               ; preds = %5, %120
  %14 = phi ptr [ %12, %5 ], [ %121, %120 ]
  %15 = phi i32 [ %11, %5 ], [ %122, %120 ]
  %16 = phi i8 [ %3, %5 ], [ %126, %120 ]
  %17 = phi ptr [ %0, %5 ], [ %125, %120 ]
  %18 = phi double [ 0.000000e+00, %5 ], [ %124, %120 ]
  %19 = phi i32 [ %6, %5 ], [ %123, %120 ]
  %20 = fmul double %18, 2.000000e+00
  switch i8 %16, label %120 [
    i8 105, label %21
    i8 100, label %36
    i8 115, label %50
    i8 119, label %66
    i8 108, label %88
    i8 112, label %94
  ]

21:                                               ; preds = %13
  %22 = icmp ult i32 %19, 41
  br i1 %22, label %23, label %27

23:                                               ; preds = %21
  %24 = zext nneg i32 %19 to i64
  %25 = getelementptr i8, ptr %10, i64 %24
  %26 = add nuw nsw i32 %19, 8
  store i32 %26, ptr %2, align 16
  br label %29

27:                                               ; preds = %21
  %28 = getelementptr i8, ptr %14, i64 8
  store ptr %28, ptr %8, align 8
  br label %29

29:                                               ; preds = %23, %27
  %30 = phi ptr [ %14, %23 ], [ %28, %27 ]
  %31 = phi i32 [ %26, %23 ], [ %19, %27 ]
  %32 = phi ptr [ %25, %23 ], [ %14, %27 ]
  %33 = load i32, ptr %32, align 4, !tbaa !4
  %34 = sitofp i32 %33 to double
  %35 = fadd double %20, %34
  br label %120

36:                                               ; preds = %13
  %37 = icmp ult i32 %15, 161
  br i1 %37, label %38, label %42

38:                                               ; preds = %36
  %39 = zext nneg i32 %15 to i64
  %40 = getelementptr i8, ptr %10, i64 %39
  %41 = add nuw nsw i32 %15, 16
  store i32 %41, ptr %7, align 4
  br label %44

42:                                               ; preds = %36
  %43 = getelementptr i8, ptr %14, i64 8
  store ptr %43, ptr %8, align 8
  br label %44

44:                                               ; preds = %42, %38
  %45 = phi ptr [ %14, %38 ], [ %43, %42 ]
  %46 = phi i32 [ %41, %38 ], [ %15, %42 ]
  %47 = phi ptr [ %40, %38 ], [ %14, %42 ]
  %48 = load double, ptr %47, align 8, !tbaa !9
  %49 = fadd double %20, %48
  br label %120

50:                                               ; preds = %13
  %51 = icmp ult i32 %19, 41
  br i1 %51, label %52, label %56

52:                                               ; preds = %50
  %53 = zext nneg i32 %19 to i64
  %54 = getelementptr i8, ptr %10, i64 %53
  %55 = add nuw nsw i32 %19, 8
  store i32 %55, ptr %2, align 16
  br label %58

56:                                               ; preds = %50
  %57 = getelementptr i8, ptr %14, i64 8
  store ptr %57, ptr %8, align 8
  br label %58

58:                                               ; preds = %56, %52
  %59 = phi ptr [ %14, %52 ], [ %57, %56 ]
  %60 = phi i32 [ %55, %52 ], [ %19, %56 ]
  %61 = phi ptr [ %54, %52 ], [ %14, %56 ]
  %62 = load ptr, ptr %61, align 8, !tbaa !11
  %63 = load i8, ptr %62, align 1, !tbaa !8
  %64 = sitofp i8 %63 to double
  %65 = fadd double %20, %64
  br label %120

66:                                               ; preds = %13
  %67 = icmp ult i32 %19, 33
  br i1 %67, label %68, label %75

68:                                               ; preds = %66
  %69 = zext nneg i32 %19 to i64
  %70 = getelementptr i8, ptr %10, i64 %69
  %71 = load i128, ptr %70, align 8
  %72 = add nuw nsw i32 %19, 16
  store i32 %72, ptr %2, align 16
  %73 = lshr i128 %71, 64
  %74 = trunc nuw i128 %73 to i64
  br label %82

75:                                               ; preds = %66
  %76 = getelementptr inbounds nuw i8, ptr %14, i64 15
  %77 = call align 16 ptr @llvm.ptrmask.p0.i64(ptr nonnull %76, i64 -16)
  %78 = getelementptr i8, ptr %77, i64 16
  store ptr %78, ptr %8, align 8
  %79 = load i128, ptr %77, align 16, !tbaa !14
  %80 = lshr i128 %79, 64
  %81 = trunc nuw i128 %80 to i64
  br label %82

82:                                               ; preds = %68, %75
  %83 = phi i64 [ %74, %68 ], [ %81, %75 ]
  %84 = phi ptr [ %14, %68 ], [ %78, %75 ]
  %85 = phi i32 [ %72, %68 ], [ %19, %75 ]
  %86 = sitofp i64 %83 to double
  %87 = fadd double %20, %86
  br label %120

88:                                               ; preds = %13
  %89 = getelementptr i8, ptr %14, i64 32
  store ptr %89, ptr %8, align 8
  %90 = getelementptr inbounds nuw i8, ptr %14, i64 24
  %91 = load i64, ptr %90, align 8, !tbaa !8
  %92 = sitofp i64 %91 to double
  %93 = fadd double %20, %92
  br label %120

94:                                               ; preds = %13
  %95 = icmp ult i32 %19, 41
  %96 = icmp ult i32 %15, 161
  %97 = and i1 %95, %96
  br i1 %97, label %98, label %107

98:                                               ; preds = %94
  %99 = zext nneg i32 %19 to i64
  %100 = getelementptr i8, ptr %10, i64 %99
  %101 = zext nneg i32 %15 to i64
  %102 = getelementptr i8, ptr %10, i64 %101
  %103 = load double, ptr %102, align 8
  %104 = load i64, ptr %100, align 8
  %105 = add nuw nsw i32 %19, 8
  store i32 %105, ptr %2, align 16
  %106 = add nuw nsw i32 %15, 16
  store i32 %106, ptr %7, align 4
  br label %112

107:                                              ; preds = %94
  %108 = getelementptr i8, ptr %14, i64 16
  store ptr %108, ptr %8, align 8
  %109 = load double, ptr %14, align 8, !tbaa !9
  %110 = getelementptr inbounds nuw i8, ptr %14, i64 8
  %111 = load i64, ptr %110, align 8, !tbaa !16
  br label %112

112:                                              ; preds = %107, %98
  %113 = phi i64 [ %104, %98 ], [ %111, %107 ]
  %114 = phi double [ %103, %98 ], [ %109, %107 ]
  %115 = phi ptr [ %14, %98 ], [ %108, %107 ]
  %116 = phi i32 [ %106, %98 ], [ %15, %107 ]
  %117 = phi i32 [ %105, %98 ], [ %19, %107 ]
  %118 = sitofp i64 %113 to double
  %119 = call double @llvm.fmuladd.f64(double %114, double %118, double %20)
  br label %120

120:                                              ; preds = %13, %44, %29, %58, %88, %82, %112
  %121 = phi ptr [ %115, %112 ], [ %14, %13 ], [ %84, %82 ], [ %89, %88 ], [ %59, %58 ], [ %30, %29 ], [ %45, %44 ]
  %122 = phi i32 [ %116, %112 ], [ %15, %13 ], [ %15, %82 ], [ %15, %88 ], [ %15, %58 ], [ %15, %29 ], [ %46, %44 ]
  %123 = phi i32 [ %117, %112 ], [ %19, %13 ], [ %85, %82 ], [ %19, %88 ], [ %60, %58 ], [ %31, %29 ], [ %19, %44 ]
  %124 = phi double [ %119, %112 ], [ %20, %13 ], [ %87, %82 ], [ %93, %88 ], [ %65, %58 ], [ %35, %29 ], [ %49, %44 ]
  %125 = getelementptr inbounds nuw i8, ptr %17, i64 1
  %126 = load i8, ptr %125, align 1, !tbaa !8
  %127 = icmp eq i8 %126, 0
  br i1 %127, label %128, label %13, !llvm.loop !18

128:                                              ; preds = %120, %1
  %129 = phi double [ 0.000000e+00, %1 ], [ %124, %120 ]
  call void @llvm.va_end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #7
  ret double %129
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_end.p0(ptr) #2

; Function Attrs: nofree noinline nounwind uwtable
define dso_local noundef i32 @twice(ptr noundef readonly captures(none) %0, ...) local_unnamed_addr #4 {
  %2 = alloca [12 x i8], align 1
  %3 = alloca [1 x %struct.__va_list_tag], align 16
  %4 = alloca [1 x %struct.__va_list_tag], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #7
  call void @llvm.va_start.p0(ptr nonnull %3)
  call void @llvm.va_copy.p0(ptr nonnull %4, ptr nonnull %3)
  %5 = call i32 @vsnprintf(ptr noundef nonnull %2, i64 noundef 12, ptr noundef %0, ptr noundef nonnull %3) #7
  %6 = load ptr, ptr @stdout, align 8, !tbaa !20, !noalias !22
  %7 = call i32 @vfprintf(ptr noundef %6, ptr noundef %0, ptr noundef nonnull %4) #7
  call void @llvm.va_end.p0(ptr nonnull %3)
  call void @llvm.va_end.p0(ptr nonnull %4)
  %8 = call i32 @puts(ptr noundef nonnull dereferenceable(1) %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #7
  ret i32 %5
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_copy.p0(ptr, ptr) #2

; Function Attrs: nofree nounwind
declare noundef i32 @vsnprintf(ptr noundef captures(none), i64 noundef, ptr noundef readonly captures(none), ptr noundef) local_unnamed_addr #5

; Function Attrs: nofree nounwind
declare noundef i32 @puts(ptr noundef readonly captures(none)) local_unnamed_addr #5

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #6 {
  %1 = alloca %struct.pair, align 8
  %2 = tail call double (ptr, ...) @mixed(ptr noundef nonnull @.str.1, i32 noundef 1, i32 noundef -2, i32 noundef 3, i32 noundef -4, i32 noundef 5, i32 noundef -6, i32 noundef 7, i32 noundef -8, i32 noundef 9)
  %3 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %2)
  %4 = tail call double (ptr, ...) @mixed(ptr noundef nonnull @.str.2, double noundef 5.000000e-01, double noundef 1.500000e+00, double noundef 2.500000e+00, double noundef 3.500000e+00, double noundef 4.500000e+00, double noundef 5.500000e+00, double noundef 6.500000e+00, double noundef 7.500000e+00, double noundef 8.500000e+00, i32 noundef 3, double noundef 9.500000e+00)
  %5 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %4)
  store double 1.500000e+00, ptr %1, align 8, !tbaa !25
  %6 = getelementptr inbounds nuw i8, ptr %1, i64 8
  store i64 -2, ptr %6, align 8, !tbaa !27
  %7 = tail call double (ptr, ...) @mixed(ptr noundef nonnull @.str.3, ptr noundef nonnull @.str.4, double 2.500000e-01, i64 8, i128 noundef 92233720368547758080, ptr noundef nonnull byval(%struct.large) align 8 @constinit, i32 noundef 7, ptr noundef nonnull byval(%struct.pair) align 8 %1, i128 noundef 166020696663385964544)
  %8 = tail call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, double noundef %7)
  %9 = tail call i32 (ptr, ...) @twice(ptr noundef nonnull @.str.5, i32 noundef -42, ptr noundef nonnull @.str.6, double noundef 3.141590e+00, i64 noundef -81985529216486896)
  ret i32 %9
}

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #5

; Function Attrs: nofree nounwind
declare noundef i32 @vfprintf(ptr noundef captures(none), ptr noundef readonly captures(none), ptr noundef) local_unnamed_addr #5

attributes #0 = { nofree noinline norecurse nosync nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nofree noinline nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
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
!8 = !{!6, !6, i64 0}
!9 = !{!10, !10, i64 0}
!10 = !{!"double", !6, i64 0}
!11 = !{!12, !12, i64 0}
!12 = !{!"p1 omnipotent char", !13, i64 0}
!13 = !{!"any pointer", !6, i64 0}
!14 = !{!15, !15, i64 0}
!15 = !{!"__int128", !6, i64 0}
!16 = !{!17, !17, i64 0}
!17 = !{!"long", !6, i64 0}
!18 = distinct !{!18, !19}
!19 = !{!"llvm.loop.mustprogress"}
!20 = !{!21, !21, i64 0}
!21 = !{!"p1 _ZTS8_IO_FILE", !13, i64 0}
!22 = !{!23}
!23 = distinct !{!23, !24, !"vprintf: argument 0"}
!24 = distinct !{!24, !"vprintf"}
!25 = !{!26, !10, i64 0}
!26 = !{!"pair", !10, i64 0, !17, i64 8}
!27 = !{!26, !17, i64 8}
