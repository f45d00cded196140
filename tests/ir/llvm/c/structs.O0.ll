; ModuleID = 'structs.c'
source_filename = "structs.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.box = type { %struct.point, %struct.point, [9 x i8] }
%struct.point = type { i16, i64 }
%struct.flags = type { i32 }
%union.word = type { i32 }
%struct.node = type { ptr, i32 }

@.str = private unnamed_addr constant [9 x i8] zeroinitializer, align 1
@.str.1 = private unnamed_addr constant [6 x i8] c"large\00", align 1
@.str.2 = private unnamed_addr constant [6 x i8] c"small\00", align 1
@.str.3 = private unnamed_addr constant [4 x i8] c"red\00", align 1
@.str.4 = private unnamed_addr constant [6 x i8] c"green\00", align 1
@.str.5 = private unnamed_addr constant [5 x i8] c"blue\00", align 1
@.str.6 = private unnamed_addr constant [5 x i8] c"cyan\00", align 1
@.str.7 = private unnamed_addr constant [5 x i8] c"none\00", align 1
@.str.8 = private unnamed_addr constant [26 x i8] c"%s %d %ld %u %d %d %s %d\0A\00", align 1
@.str.9 = private unnamed_addr constant [7 x i8] c"medium\00", align 1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local { i16, i64 } @middle(ptr noundef byval(%struct.box) align 8 %0) #0 {
  %2 = alloca %struct.point, align 8
  %3 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 2
  %4 = getelementptr inbounds [9 x i8], ptr %3, i64 0, i64 0
  store i8 63, ptr %4, align 8
  %5 = getelementptr inbounds nuw %struct.point, ptr %2, i32 0, i32 0
  %6 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 0
  %7 = getelementptr inbounds nuw %struct.point, ptr %6, i32 0, i32 0
  %8 = load i16, ptr %7, align 8
  %9 = sext i16 %8 to i32
  %10 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 1
  %11 = getelementptr inbounds nuw %struct.point, ptr %10, i32 0, i32 0
  %12 = load i16, ptr %11, align 8
  %13 = sext i16 %12 to i32
  %14 = add nsw i32 %9, %13
  %15 = sdiv i32 %14, 2
  %16 = trunc i32 %15 to i16
  store i16 %16, ptr %5, align 8
  %17 = getelementptr i8, ptr %2, i64 2
  call void @llvm.memset.p0.i64(ptr align 2 %17, i8 0, i64 6, i1 false)
  %18 = getelementptr inbounds nuw %struct.point, ptr %2, i32 0, i32 1
  %19 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 0
  %20 = getelementptr inbounds nuw %struct.point, ptr %19, i32 0, i32 1
  %21 = load i64, ptr %20, align 8
  %22 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 1
  %23 = getelementptr inbounds nuw %struct.point, ptr %22, i32 0, i32 1
  %24 = load i64, ptr %23, align 8
  %25 = add nsw i64 %21, %24
  %26 = sdiv i64 %25, 2
  store i64 %26, ptr %18, align 8
  %27 = load { i16, i64 }, ptr %2, align 8
  ret { i16, i64 } %27
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #1

; Function Attrs: noinline nounwind optnone uwtable
define dso_local void @grown(ptr dead_on_unwind noalias writable sret(%struct.box) align 8 %0, i16 %1, i64 %2, i32 noundef %3) #0 {
  %5 = alloca %struct.point, align 8
  %6 = alloca i32, align 4
  %7 = getelementptr inbounds nuw { i16, i64 }, ptr %5, i32 0, i32 0
  store i16 %1, ptr %7, align 8
  %8 = getelementptr inbounds nuw { i16, i64 }, ptr %5, i32 0, i32 1
  store i64 %2, ptr %8, align 8
  store i32 %3, ptr %6, align 4
  %9 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 0
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %9, ptr align 8 %5, i64 16, i1 false)
  %10 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 1
  %11 = getelementptr inbounds nuw %struct.point, ptr %10, i32 0, i32 0
  %12 = getelementptr inbounds nuw %struct.point, ptr %5, i32 0, i32 0
  %13 = load i16, ptr %12, align 8
  %14 = sext i16 %13 to i32
  %15 = load i32, ptr %6, align 4
  %16 = add nsw i32 %14, %15
  %17 = trunc i32 %16 to i16
  store i16 %17, ptr %11, align 8
  %18 = getelementptr i8, ptr %10, i64 2
  call void @llvm.memset.p0.i64(ptr align 2 %18, i8 0, i64 6, i1 false)
  %19 = getelementptr inbounds nuw %struct.point, ptr %10, i32 0, i32 1
  %20 = getelementptr inbounds nuw %struct.point, ptr %5, i32 0, i32 1
  %21 = load i64, ptr %20, align 8
  %22 = load i32, ptr %6, align 4
  %23 = sext i32 %22 to i64
  %24 = add nsw i64 %21, %23
  store i64 %24, ptr %19, align 8
  %25 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 2
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %25, ptr align 1 @.str, i64 9, i1 false)
  %26 = getelementptr i8, ptr %0, i64 41
  call void @llvm.memset.p0.i64(ptr align 1 %26, i8 0, i64 7, i1 false)
  %27 = getelementptr inbounds nuw %struct.box, ptr %0, i32 0, i32 2
  %28 = getelementptr inbounds [9 x i8], ptr %27, i64 0, i64 0
  %29 = load i32, ptr %6, align 4
  %30 = icmp sgt i32 %29, 5
  %31 = zext i1 %30 to i64
  %32 = select i1 %30, ptr @.str.1, ptr @.str.2
  %33 = call ptr @strcpy(ptr noundef %28, ptr noundef %32) #7
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

; Function Attrs: nounwind
declare ptr @strcpy(ptr noundef, ptr noundef) #3

; Function Attrs: noinline nounwind optnone uwtable
define dso_local ptr @colour(i32 noundef %0) #0 {
  %2 = alloca ptr, align 8
  %3 = alloca i32, align 4
  store i32 %0, ptr %3, align 4
  %4 = load i32, ptr %3, align 4
  switch i32 %4, label %9 [
    i32 0, label %5
    i32 1, label %6
    i32 2, label %7
    i32 3, label %8
  ]

5:                                                ; preds = %1
  store ptr @.str.3, ptr %2, align 8
  br label %10

6:                                                ; preds = %1
  store ptr @.str.4, ptr %2, align 8
  br label %10

7:                                                ; preds = %1
  store ptr @.str.5, ptr %2, align 8
  br label %10

8:                                                ; preds = %1
  store ptr @.str.6, ptr %2, align 8
  br label %10

9:                                                ; preds = %1
  store ptr @.str.7, ptr %2, align 8
  br label %10

10:                                               ; preds = %9, %8, %7, %6, %5
  %11 = load ptr, ptr %2, align 8
  ret ptr %11
}

; Function Attrs: noinline nounwind optnone uwtable
define dso_local i32 @main() #0 {
  %1 = alloca i32, align 4
  %2 = alloca ptr, align 8
  %3 = alloca i32, align 4
  %4 = alloca %struct.box, align 8
  %5 = alloca %struct.point, align 8
  %6 = alloca %struct.point, align 8
  %7 = alloca %struct.flags, align 4
  %8 = alloca %union.word, align 4
  %9 = alloca ptr, align 8
  %10 = alloca %struct.node, align 8
  %11 = alloca i32, align 4
  %12 = alloca ptr, align 8
  store i32 0, ptr %1, align 4
  store ptr null, ptr %2, align 8
  store i32 0, ptr %3, align 4
  br label %13

13:                                               ; preds = %87, %0
  %14 = load i32, ptr %3, align 4
  %15 = icmp slt i32 %14, 6
  br i1 %15, label %16, label %90

16:                                               ; preds = %13
  %17 = getelementptr inbounds nuw %struct.point, ptr %5, i32 0, i32 0
  %18 = load i32, ptr %3, align 4
  %19 = sub nsw i32 0, %18
  %20 = trunc i32 %19 to i16
  store i16 %20, ptr %17, align 8
  %21 = getelementptr i8, ptr %5, i64 2
  call void @llvm.memset.p0.i64(ptr align 2 %21, i8 0, i64 6, i1 false)
  %22 = getelementptr inbounds nuw %struct.point, ptr %5, i32 0, i32 1
  %23 = load i32, ptr %3, align 4
  %24 = sext i32 %23 to i64
  %25 = mul nsw i64 %24, 10000000000
  store i64 %25, ptr %22, align 8
  %26 = load i32, ptr %3, align 4
  %27 = mul nsw i32 3, %26
  %28 = getelementptr inbounds nuw { i16, i64 }, ptr %5, i32 0, i32 0
  %29 = load i16, ptr %28, align 8
  %30 = getelementptr inbounds nuw { i16, i64 }, ptr %5, i32 0, i32 1
  %31 = load i64, ptr %30, align 8
  call void @grown(ptr dead_on_unwind writable sret(%struct.box) align 8 %4, i16 %29, i64 %31, i32 noundef %27)
  %32 = call { i16, i64 } @middle(ptr noundef byval(%struct.box) align 8 %4)
  %33 = getelementptr inbounds nuw { i16, i64 }, ptr %6, i32 0, i32 0
  %34 = extractvalue { i16, i64 } %32, 0
  store i16 %34, ptr %33, align 8
  %35 = getelementptr inbounds nuw { i16, i64 }, ptr %6, i32 0, i32 1
  %36 = extractvalue { i16, i64 } %32, 1
  store i64 %36, ptr %35, align 8
  store i32 0, ptr %7, align 4
  %37 = load i32, ptr %3, align 4
  %38 = load i32, ptr %7, align 4
  %39 = and i32 %37, 7
  %40 = and i32 %38, -8
  %41 = or i32 %40, %39
  store i32 %41, ptr %7, align 4
  %42 = load i32, ptr %3, align 4
  %43 = mul nsw i32 -100, %42
  %44 = load i32, ptr %7, align 4
  %45 = and i32 %43, 2047
  %46 = shl i32 %45, 3
  %47 = and i32 %44, -16377
  %48 = or i32 %47, %46
  store i32 %48, ptr %7, align 4
  %49 = load i32, ptr %7, align 4
  %50 = and i32 %49, -16760833
  %51 = or i32 %50, 16384000
  store i32 %51, ptr %7, align 4
  %52 = load i32, ptr %3, align 4
  %53 = shl i32 16909060, %52
  store i32 %53, ptr %8, align 4
  %54 = getelementptr inbounds nuw %struct.box, ptr %4, i32 0, i32 2
  %55 = getelementptr inbounds [9 x i8], ptr %54, i64 0, i64 0
  %56 = getelementptr inbounds nuw %struct.point, ptr %6, i32 0, i32 0
  %57 = load i16, ptr %56, align 8
  %58 = sext i16 %57 to i32
  %59 = getelementptr inbounds nuw %struct.point, ptr %6, i32 0, i32 1
  %60 = load i64, ptr %59, align 8
  %61 = load i32, ptr %7, align 4
  %62 = and i32 %61, 7
  %63 = load i32, ptr %7, align 4
  %64 = shl i32 %63, 18
  %65 = ashr i32 %64, 21
  %66 = getelementptr inbounds [4 x i8], ptr %8, i64 0, i64 1
  %67 = load i8, ptr %66, align 1
  %68 = zext i8 %67 to i32
  %69 = load i32, ptr %3, align 4
  %70 = call ptr @colour(i32 noundef %69)
  %71 = getelementptr inbounds nuw %struct.box, ptr %4, i32 0, i32 2
  %72 = getelementptr inbounds [9 x i8], ptr %71, i64 0, i64 0
  %73 = call i32 @strcmp(ptr noundef %72, ptr noundef @.str.9) #8
  %74 = icmp sgt i32 %73, 0
  %75 = zext i1 %74 to i32
  %76 = call i32 (ptr, ...) @printf(ptr noundef @.str.8, ptr noundef %55, i32 noundef %58, i64 noundef %60, i32 noundef %62, i32 noundef %65, i32 noundef %68, ptr noundef %70, i32 noundef %75)
  %77 = call noalias ptr @malloc(i64 noundef 16) #9
  store ptr %77, ptr %9, align 8
  %78 = load ptr, ptr %9, align 8
  %79 = getelementptr inbounds nuw %struct.node, ptr %10, i32 0, i32 0
  %80 = load ptr, ptr %2, align 8
  store ptr %80, ptr %79, align 8
  %81 = getelementptr inbounds nuw %struct.node, ptr %10, i32 0, i32 1
  %82 = getelementptr inbounds nuw %struct.point, ptr %6, i32 0, i32 0
  %83 = load i16, ptr %82, align 8
  %84 = sext i16 %83 to i32
  store i32 %84, ptr %81, align 8
  %85 = getelementptr i8, ptr %10, i64 12
  call void @llvm.memset.p0.i64(ptr align 4 %85, i8 0, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %78, ptr align 8 %10, i64 16, i1 false)
  %86 = load ptr, ptr %9, align 8
  store ptr %86, ptr %2, align 8
  br label %87

87:                                               ; preds = %16
  %88 = load i32, ptr %3, align 4
  %89 = add nsw i32 %88, 1
  store i32 %89, ptr %3, align 4
  br label %13, !llvm.loop !5

90:                                               ; preds = %13
  store i32 0, ptr %11, align 4
  br label %91

91:                                               ; preds = %104, %90
  %92 = load ptr, ptr %2, align 8
  %93 = icmp ne ptr %92, null
  br i1 %93, label %94, label %106

94:                                               ; preds = %91
  %95 = load ptr, ptr %2, align 8
  %96 = getelementptr inbounds nuw %struct.node, ptr %95, i32 0, i32 1
  %97 = load i32, ptr %96, align 8
  %98 = load i32, ptr %11, align 4
  %99 = add nsw i32 %98, %97
  store i32 %99, ptr %11, align 4
  %100 = load ptr, ptr %2, align 8
  %101 = getelementptr inbounds nuw %struct.node, ptr %100, i32 0, i32 0
  %102 = load ptr, ptr %101, align 8
  store ptr %102, ptr %12, align 8
  %103 = load ptr, ptr %2, align 8
  call void @free(ptr noundef %103) #7
  br label %104

104:                                              ; preds = %94
  %105 = load ptr, ptr %12, align 8
  store ptr %105, ptr %2, align 8
  br label %91, !llvm.loop !7

106:                                              ; preds = %91
  %107 = load i32, ptr %11, align 4
  ret i32 %107
}

declare i32 @printf(ptr noundef, ...) #4

; Function Attrs: nounwind willreturn memory(read)
declare i32 @strcmp(ptr noundef, ptr noundef) #5

; Function Attrs: nounwind allocsize(0)
declare noalias ptr @malloc(i64 noundef) #6

; Function Attrs: nounwind
declare void @free(ptr noundef) #3

attributes #0 = { noinline nounwind optnone uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #2 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nounwind willreturn memory(read) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind allocsize(0) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nounwind }
attributes #8 = { nounwind willreturn memory(read) }
attributes #9 = { nounwind allocsize(0) }

!llvm.module.flags = !{!0, !1, !2, !3, !4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{i32 7, !"uwtable", i32 2}
!4 = !{i32 7, !"frame-pointer", i32 2}
!5 = distinct !{!5, !6}
!6 = !{!"llvm.loop.mustprogress"}
!7 = distinct !{!7, !6}
