; ModuleID = 'varargs.c'
source_filename = "varargs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.__va_list_tag = type { i32, i32, ptr, ptr }

@.str = private unnamed_addr constant [1 x i8] zeroinitializer, align 1
@.str.1 = private unnamed_addr constant [5 x i8] c"idls\00", align 1
@.str.2 = private unnamed_addr constant [2 x i8] c"A\00", align 1
@.str.3 = private unnamed_addr constant [10 x i8] c"iiiiiiiil\00", align 1
@.str.4 = private unnamed_addr constant [12 x i8] c"ddddddddddi\00", align 1
@.str.5 = private unnamed_addr constant [15 x i8] c"%s: %.2f %.2f\0A\00", align 1

; Function Attrs: nofree nounwind uwtable
define dso_local noundef i32 @main() local_unnamed_addr #0 {
  tail call void (ptr, ...) @report(ptr noundef nonnull @.str)
  tail call void (ptr, ...) @report(ptr noundef nonnull @.str.1, i32 noundef -1, double noundef 2.500000e+00, i64 noundef 1099511627776, ptr noundef nonnull @.str.2)
  tail call void (ptr, ...) @report(ptr noundef nonnull @.str.3, i32 noundef 1, i32 noundef 2, i32 noundef 3, i32 noundef 4, i32 noundef 5, i32 noundef 6, i32 noundef 7, i32 noundef 8, i64 noundef -9)
  tail call void (ptr, ...) @report(ptr noundef nonnull @.str.4, double noundef 2.500000e-01, double noundef 5.000000e-01, double noundef 1.000000e+00, double noundef 2.000000e+00, double noundef 4.000000e+00, double noundef 8.000000e+00, double noundef 1.600000e+01, double noundef 3.200000e+01, double noundef 6.400000e+01, double noundef 1.280000e+02, i32 noundef 256)
  ret i32 0
}

; Function Attrs: nofree nounwind uwtable
define internal void @report(ptr noundef %0, ...) unnamed_addr #0 {
  %2 = alloca [1 x %struct.__va_list_tag], align 16
  %3 = alloca [1 x %struct.__va_list_tag], align 16
  call void @llvm.lifetime.start.p0(ptr nonnull %2) #4
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #4
  call void @llvm.va_start.p0(ptr nonnull %2)
  call void @llvm.va_copy.p0(ptr nonnull %3, ptr nonnull %2)
  %4 = getelementptr inbounds nuw i8, ptr %2, i64 8
  %5 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %6 = getelementptr inbounds nuw i8, ptr %2, i64 4
  %7 = load i32, ptr %2, align 16
  %8 = load ptr, ptr %4, align 8
  %9 = load i32, ptr %6, align 4
  %10 = load ptr, ptr %5, align 16
  br label %11

11:                                               ; preds = %78, %1
  %12 = phi i32 [ %9, %1 ], [ %79, %78 ]
  %13 = phi ptr [ %8, %1 ], [ %80, %78 ]
  %14 = phi i32 [ %7, %1 ], [ %81, %78 ]
  %15 = phi ptr [ %0, %1 ], [ %83, %78 ]
  %16 = phi double [ 0.000000e+00, %1 ], [ %82, %78 ]
  %17 = load i8, ptr %15, align 1, !tbaa !8
  switch i8 %17, label %78 [
    i8 0, label %84
    i8 105, label %18
    i8 108, label %33
    i8 100, label %48
    i8 115, label %62
  ]

18:                                               ; preds = %11
  %19 = icmp ult i32 %14, 41
  br i1 %19, label %20, label %24

20:                                               ; preds = %18
  %21 = zext nneg i32 %14 to i64
  %22 = getelementptr i8, ptr %10, i64 %21
  %23 = add nuw nsw i32 %14, 8
  store i32 %23, ptr %2, align 16
  br label %26

24:                                               ; preds = %18
  %25 = getelementptr i8, ptr %13, i64 8
  store ptr %25, ptr %4, align 8
  br label %26

26:                                               ; preds = %20, %24
  %27 = phi ptr [ %13, %20 ], [ %25, %24 ]
  %28 = phi i32 [ %23, %20 ], [ %14, %24 ]
  %29 = phi ptr [ %22, %20 ], [ %13, %24 ]
  %30 = load i32, ptr %29, align 4, !tbaa !4
  %31 = sitofp i32 %30 to double
  %32 = fadd double %16, %31
  br label %78

33:                                               ; preds = %11
  %34 = icmp ult i32 %14, 41
  br i1 %34, label %35, label %39

35:                                               ; preds = %33
  %36 = zext nneg i32 %14 to i64
  %37 = getelementptr i8, ptr %10, i64 %36
  %38 = add nuw nsw i32 %14, 8
  store i32 %38, ptr %2, align 16
  br label %41

39:                                               ; preds = %33
  %40 = getelementptr i8, ptr %13, i64 8
  store ptr %40, ptr %4, align 8
  br label %41

41:                                               ; preds = %35, %39
  %42 = phi ptr [ %13, %35 ], [ %40, %39 ]
  %43 = phi i32 [ %38, %35 ], [ %14, %39 ]
  %44 = phi ptr [ %37, %35 ], [ %13, %39 ]
  %45 = load i64, ptr %44, align 8, !tbaa !9
  %46 = sitofp i64 %45 to double
  %47 = fadd double %16, %46
  br label %78

48:                                               ; preds = %11
  %49 = icmp ult i32 %12, 161
  br i1 %49, label %50, label %54

50:                                               ; preds = %48
  %51 = zext nneg i32 %12 to i64
  %52 = getelementptr i8, ptr %10, i64 %51
  %53 = add nuw nsw i32 %12, 16
  store i32 %53, ptr %6, align 4
  br label %56

54:                                               ; preds = %48
  %55 = getelementptr i8, ptr %13, i64 8
  store ptr %55, ptr %4, align 8
  br label %56

56:                                               ; preds = %54, %50
  %57 = phi i32 [ %53, %50 ], [ %12, %54 ]
  %58 = phi ptr [ %13, %50 ], [ %55, %54 ]
  %59 = phi ptr [ %52, %50 ], [ %13, %54 ]
  %60 = load double, ptr %59, align 8, !tbaa !11
  %61 = fadd double %16, %60
  br label %78

62:                                               ; preds = %11
  %63 = icmp ult i32 %14, 41
  br i1 %63, label %64, label %68

64:                                               ; preds = %62
  %65 = zext nneg i32 %14 to i64
  %66 = getelementptr i8, ptr %10, i64 %65
  %67 = add nuw nsw i32 %14, 8
  store i32 %67, ptr %2, align 16
  br label %70

68:                                               ; preds = %62
  %69 = getelementptr i8, ptr %13, i64 8
  store ptr %69, ptr %4, align 8
  br label %70

70:                                               ; preds = %68, %64
  %71 = phi ptr [ %13, %64 ], [ %69, %68 ]
  %72 = phi i32 [ %67, %64 ], [ %14, %68 ]
  %73 = phi ptr [ %66, %64 ], [ %13, %68 ]
  %74 = load ptr, ptr %73, align 8, !tbaa !13
  %75 = load i8, ptr %74, align 1, !tbaa !8
  %76 = sitofp i8 %75 to double
  %77 = fadd double %16, %76
  br label %78

78:                                               ; preds = %11, %56, %41, %26, %70
  %79 = phi i32 [ %12, %70 ], [ %12, %11 ], [ %12, %26 ], [ %12, %41 ], [ %57, %56 ]
  %80 = phi ptr [ %71, %70 ], [ %13, %11 ], [ %27, %26 ], [ %42, %41 ], [ %58, %56 ]
  %81 = phi i32 [ %72, %70 ], [ %14, %11 ], [ %28, %26 ], [ %43, %41 ], [ %14, %56 ]
  %82 = phi double [ %77, %70 ], [ %16, %11 ], [ %32, %26 ], [ %47, %41 ], [ %61, %56 ]
  %83 = getelementptr inbounds nuw i8, ptr %15, i64 1
  br label %11, !llvm.loop !16

84:                                               ; preds = %11
  %85 = getelementptr inbounds nuw i8, ptr %3, i64 8
  %86 = getelementptr inbounds nuw i8, ptr %3, i64 16
  %87 = getelementptr inbounds nuw i8, ptr %3, i64 4
  %88 = load i32, ptr %3, align 16
  %89 = load ptr, ptr %85, align 8
  %90 = load i32, ptr %87, align 4
  %91 = load ptr, ptr %86, align 16
  br label %92

92:                                               ; preds = %159, %84
  %93 = phi i32 [ %90, %84 ], [ %160, %159 ]
  %94 = phi ptr [ %89, %84 ], [ %161, %159 ]
  %95 = phi i32 [ %88, %84 ], [ %162, %159 ]
  %96 = phi ptr [ %0, %84 ], [ %164, %159 ]
  %97 = phi double [ 0.000000e+00, %84 ], [ %163, %159 ]
  %98 = load i8, ptr %96, align 1, !tbaa !8
  switch i8 %98, label %159 [
    i8 0, label %165
    i8 105, label %99
    i8 108, label %114
    i8 100, label %129
    i8 115, label %143
  ]

99:                                               ; preds = %92
  %100 = icmp ult i32 %95, 41
  br i1 %100, label %101, label %105

101:                                              ; preds = %99
  %102 = zext nneg i32 %95 to i64
  %103 = getelementptr i8, ptr %91, i64 %102
  %104 = add nuw nsw i32 %95, 8
  store i32 %104, ptr %3, align 16
  br label %107

105:                                              ; preds = %99
  %106 = getelementptr i8, ptr %94, i64 8
  store ptr %106, ptr %85, align 8
  br label %107

107:                                              ; preds = %101, %105
  %108 = phi ptr [ %94, %101 ], [ %106, %105 ]
  %109 = phi i32 [ %104, %101 ], [ %95, %105 ]
  %110 = phi ptr [ %103, %101 ], [ %94, %105 ]
  %111 = load i32, ptr %110, align 4, !tbaa !4
  %112 = sitofp i32 %111 to double
  %113 = fadd double %97, %112
  br label %159

114:                                              ; preds = %92
  %115 = icmp ult i32 %95, 41
  br i1 %115, label %116, label %120

116:                                              ; preds = %114
  %117 = zext nneg i32 %95 to i64
  %118 = getelementptr i8, ptr %91, i64 %117
  %119 = add nuw nsw i32 %95, 8
  store i32 %119, ptr %3, align 16
  br label %122

120:                                              ; preds = %114
  %121 = getelementptr i8, ptr %94, i64 8
  store ptr %121, ptr %85, align 8
  br label %122

122:                                              ; preds = %116, %120
  %123 = phi ptr [ %94, %116 ], [ %121, %120 ]
  %124 = phi i32 [ %119, %116 ], [ %95, %120 ]
  %125 = phi ptr [ %118, %116 ], [ %94, %120 ]
  %126 = load i64, ptr %125, align 8, !tbaa !9
  %127 = sitofp i64 %126 to double
  %128 = fadd double %97, %127
  br label %159

129:                                              ; preds = %92
  %130 = icmp ult i32 %93, 161
  br i1 %130, label %131, label %135

131:                                              ; preds = %129
  %132 = zext nneg i32 %93 to i64
  %133 = getelementptr i8, ptr %91, i64 %132
  %134 = add nuw nsw i32 %93, 16
  store i32 %134, ptr %87, align 4
  br label %137

135:                                              ; preds = %129
  %136 = getelementptr i8, ptr %94, i64 8
  store ptr %136, ptr %85, align 8
  br label %137

137:                                              ; preds = %135, %131
  %138 = phi i32 [ %134, %131 ], [ %93, %135 ]
  %139 = phi ptr [ %94, %131 ], [ %136, %135 ]
  %140 = phi ptr [ %133, %131 ], [ %94, %135 ]
  %141 = load double, ptr %140, align 8, !tbaa !11
  %142 = fadd double %97, %141
  br label %159

143:                                              ; preds = %92
  %144 = icmp ult i32 %95, 41
  br i1 %144, label %145, label %149

145:                                              ; preds = %143
  %146 = zext nneg i32 %95 to i64
  %147 = getelementptr i8, ptr %91, i64 %146
  %148 = add nuw nsw i32 %95, 8
  store i32 %148, ptr %3, align 16
  br label %151

149:                                              ; preds = %143
  %150 = getelementptr i8, ptr %94, i64 8
  store ptr %150, ptr %85, align 8
  br label %151

151:                                              ; preds = %149, %145
  %152 = phi ptr [ %94, %145 ], [ %150, %149 ]
  %153 = phi i32 [ %148, %145 ], [ %95, %149 ]
  %154 = phi ptr [ %147, %145 ], [ %94, %149 ]
  %155 = load ptr, ptr %154, align 8, !tbaa !13
  %156 = load i8, ptr %155, align 1, !tbaa !8
  %157 = sitofp i8 %156 to double
  %158 = fadd double %97, %157
  br label %159

159:                                              ; preds = %92, %137, %122, %107, %151
  %160 = phi i32 [ %93, %151 ], [ %93, %92 ], [ %93, %107 ], [ %93, %122 ], [ %138, %137 ]
  %161 = phi ptr [ %152, %151 ], [ %94, %92 ], [ %108, %107 ], [ %123, %122 ], [ %139, %137 ]
  %162 = phi i32 [ %153, %151 ], [ %95, %92 ], [ %109, %107 ], [ %124, %122 ], [ %95, %137 ]
  %163 = phi double [ %158, %151 ], [ %97, %92 ], [ %113, %107 ], [ %128, %122 ], [ %142, %137 ]
  %164 = getelementptr inbounds nuw i8, ptr %96, i64 1
  br label %92, !llvm.loop !16

165:                                              ; preds = %92
  %166 = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str.5, ptr noundef %0, double noundef %16, double noundef %97)
  call void @llvm.va_end.p0(ptr nonnull %3)
  call void @llvm.va_end.p0(ptr nonnull %2)
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #4
  call void @llvm.lifetime.end.p0(ptr nonnull %2) #4
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_copy.p0(ptr, ptr) #2

; Function Attrs: nofree nounwind
declare noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_end.p0(ptr) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #3 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind }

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
!10 = !{!"long", !6, i64 0}
!11 = !{!12, !12, i64 0}
!12 = !{!"double", !6, i64 0}
!13 = !{!14, !14, i64 0}
!14 = !{!"p1 omnipotent char", !15, i64 0}
!15 = !{!"any pointer", !6, i64 0}
!16 = distinct !{!16, !17}
!17 = !{!"llvm.loop.mustprogress"}
