; ModuleID = 'structs.c'
source_filename = "structs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.Node = type { %struct.Box, ptr }
%struct.Box = type { [2 x %struct.Point], i64, [12 x i8] }
%struct.Point = type { i16, i16 }
%union.Packed = type { %struct.anon }
%struct.anon = type { i32 }

@.str = private unnamed_addr constant [18 x i8] c"%s %ld %ld %d %x\0A\00", align 1
@.str.1 = private unnamed_addr constant [12 x i8] c"box ?\00\00\00\00\00\00\00", align 1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @main() #0 {
  %1 = alloca i32, align 4
  %2 = alloca ptr, align 8
  %3 = alloca i16, align 2
  %4 = alloca ptr, align 8
  %5 = alloca %struct.Node, align 8
  %6 = alloca %struct.Point, align 2
  %7 = alloca %struct.Point, align 2
  %8 = alloca ptr, align 8
  %9 = alloca %union.Packed, align 4
  store i32 0, ptr %1, align 4
  store ptr null, ptr %2, align 8
  store i16 1, ptr %3, align 2
  br label %10

10:                                               ; preds = %45, %0
  %11 = load i16, ptr %3, align 2
  %12 = sext i16 %11 to i32
  %13 = icmp sle i32 %12, 4
  br i1 %13, label %14, label %48

14:                                               ; preds = %10
  %15 = call noalias ptr @malloc(i64 noundef 40) #6
  store ptr %15, ptr %4, align 8
  %16 = load ptr, ptr %4, align 8
  %17 = getelementptr inbounds nuw %struct.Node, ptr %5, i32 0, i32 0
  %18 = getelementptr inbounds nuw %struct.Point, ptr %6, i32 0, i32 0
  %19 = load i16, ptr %3, align 2
  %20 = sext i16 %19 to i32
  %21 = sub nsw i32 0, %20
  %22 = trunc i32 %21 to i16
  store i16 %22, ptr %18, align 2
  %23 = getelementptr inbounds nuw %struct.Point, ptr %6, i32 0, i32 1
  store i16 1, ptr %23, align 2
  %24 = getelementptr inbounds nuw %struct.Point, ptr %7, i32 0, i32 0
  %25 = load i16, ptr %3, align 2
  %26 = sext i16 %25 to i32
  %27 = mul nsw i32 %26, 3
  %28 = trunc i32 %27 to i16
  store i16 %28, ptr %24, align 2
  %29 = getelementptr inbounds nuw %struct.Point, ptr %7, i32 0, i32 1
  %30 = load i16, ptr %3, align 2
  %31 = sext i16 %30 to i32
  %32 = load i16, ptr %3, align 2
  %33 = sext i16 %32 to i32
  %34 = mul nsw i32 %31, %33
  %35 = trunc i32 %34 to i16
  store i16 %35, ptr %29, align 2
  %36 = load i16, ptr %3, align 2
  %37 = sext i16 %36 to i32
  %38 = add nsw i32 97, %37
  %39 = trunc i32 %38 to i8
  %40 = load i32, ptr %6, align 2
  %41 = load i32, ptr %7, align 2
  call void @make_box(ptr dead_on_unwind writable sret(%struct.Box) align 8 %17, i32 %40, i32 %41, i8 noundef signext %39)
  %42 = getelementptr inbounds nuw %struct.Node, ptr %5, i32 0, i32 1
  %43 = load ptr, ptr %2, align 8
  store ptr %43, ptr %42, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %16, ptr align 8 %5, i64 40, i1 false)
  %44 = load ptr, ptr %4, align 8
  store ptr %44, ptr %2, align 8
  br label %45

45:                                               ; preds = %14
  %46 = load i16, ptr %3, align 2
  %47 = add i16 %46, 1
  store i16 %47, ptr %3, align 2
  br label %10, !llvm.loop !5

48:                                               ; preds = %10
  br label %49

49:                                               ; preds = %52, %48
  %50 = load ptr, ptr %2, align 8
  %51 = icmp ne ptr %50, null
  br i1 %51, label %52, label %88

52:                                               ; preds = %49
  %53 = load ptr, ptr %2, align 8
  %54 = getelementptr inbounds nuw %struct.Node, ptr %53, i32 0, i32 1
  %55 = load ptr, ptr %54, align 8
  store ptr %55, ptr %8, align 8
  %56 = load ptr, ptr %2, align 8
  %57 = getelementptr inbounds nuw %struct.Node, ptr %56, i32 0, i32 0
  %58 = getelementptr inbounds nuw %struct.Box, ptr %57, i32 0, i32 1
  %59 = load i64, ptr %58, align 8
  %60 = trunc i64 %59 to i32
  %61 = mul i32 -1640531527, %60
  store i32 %61, ptr %9, align 4
  %62 = load i32, ptr %9, align 4
  %63 = lshr i32 %62, 5
  %64 = and i32 %63, 2047
  %65 = add nsw i32 %64, 2000
  %66 = load i32, ptr %9, align 4
  %67 = and i32 %65, 2047
  %68 = shl i32 %67, 5
  %69 = and i32 %66, -65505
  %70 = or i32 %69, %68
  store i32 %70, ptr %9, align 4
  %71 = load ptr, ptr %2, align 8
  %72 = getelementptr inbounds nuw %struct.Node, ptr %71, i32 0, i32 0
  %73 = getelementptr inbounds nuw %struct.Box, ptr %72, i32 0, i32 2
  %74 = getelementptr inbounds [12 x i8], ptr %73, i64 0, i64 0
  %75 = load ptr, ptr %2, align 8
  %76 = getelementptr inbounds nuw %struct.Node, ptr %75, i32 0, i32 0
  %77 = call i64 @doubled_area(ptr noundef byval(%struct.Box) align 8 %76)
  %78 = load ptr, ptr %2, align 8
  %79 = getelementptr inbounds nuw %struct.Node, ptr %78, i32 0, i32 0
  %80 = getelementptr inbounds nuw %struct.Box, ptr %79, i32 0, i32 1
  %81 = load i64, ptr %80, align 8
  %82 = load i32, ptr %9, align 4
  %83 = ashr i32 %82, 16
  %84 = load i32, ptr %9, align 4
  %85 = call i32 (ptr, ...) @printf(ptr noundef @.str, ptr noundef %74, i64 noundef %77, i64 noundef %81, i32 noundef %83, i32 noundef %84)
  %86 = load ptr, ptr %2, align 8
  call void @free(ptr noundef %86) #7
  %87 = load ptr, ptr %8, align 8
  store ptr %87, ptr %2, align 8
  br label %49, !llvm.loop !7

88:                                               ; preds = %49
  ret i32 0
}

; Function Attrs: nounwind allocsize(0)
declare noalias ptr @malloc(i64 noundef) #1

; Function Attrs: noinline nounwind optnone uwtable
define internal void @make_box(ptr dead_on_unwind noalias writable sret(%struct.Box) align 8 %0, i32 %1, i32 %2, i8 noundef signext %3) #0 {
  %5 = alloca %struct.Point, align 2
  %6 = alloca %struct.Point, align 2
  %7 = alloca i8, align 1
  store i32 %1, ptr %5, align 2
  store i32 %2, ptr %6, align 2
  store i8 %3, ptr %7, align 1
  %8 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 0
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %8, ptr align 2 %5, i64 4, i1 false)
  %9 = getelementptr inbounds %struct.Point, ptr %8, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %9, ptr align 2 %6, i64 4, i1 false)
  %10 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 1
  %11 = getelementptr inbounds nuw %struct.Point, ptr %6, i32 0, i32 0
  %12 = load i16, ptr %11, align 2
  %13 = sext i16 %12 to i32
  %14 = getelementptr inbounds nuw %struct.Point, ptr %5, i32 0, i32 0
  %15 = load i16, ptr %14, align 2
  %16 = sext i16 %15 to i32
  %17 = sub nsw i32 %13, %16
  %18 = sext i32 %17 to i64
  %19 = getelementptr inbounds nuw %struct.Point, ptr %6, i32 0, i32 1
  %20 = load i16, ptr %19, align 2
  %21 = sext i16 %20 to i32
  %22 = getelementptr inbounds nuw %struct.Point, ptr %5, i32 0, i32 1
  %23 = load i16, ptr %22, align 2
  %24 = sext i16 %23 to i32
  %25 = sub nsw i32 %21, %24
  %26 = sext i32 %25 to i64
  %27 = mul nsw i64 %18, %26
  store i64 %27, ptr %10, align 8
  %28 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 2
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %28, ptr align 1 @.str.1, i64 12, i1 false)
  %29 = getelementptr i8, ptr %0, i64 28
  call void @llvm.memset.p0.i64(ptr align 4 %29, i8 0, i64 4, i1 false)
  %30 = load i8, ptr %7, align 1
  %31 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 2
  %32 = getelementptr inbounds [12 x i8], ptr %31, i64 0, i64 4
  store i8 %30, ptr %32, align 4
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

declare i32 @printf(ptr noundef, ...) #3

; Function Attrs: noinline nounwind optnone uwtable
define internal i64 @doubled_area(ptr noundef byval(%struct.Box) align 8 %0) #0 {
  %2 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 1
  %3 = load i64, ptr %2, align 8
  %4 = mul nsw i64 %3, 2
  store i64 %4, ptr %2, align 8
  %5 = getelementptr inbounds nuw %struct.Box, ptr %0, i32 0, i32 1
  %6 = load i64, ptr %5, align 8
  ret i64 %6
}

; Function Attrs: nounwind
declare void @free(ptr noundef) #4

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind allocsize(0) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #6 = { nounwind allocsize(0) }
attributes #7 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
