; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=scalarize-masked-mem-intrin
; fixed: not yet
; scalarize-masked-mem-intrin steps through a vector of i24 by 4 bytes, as through an array. Lanes are
; packed.
@bytes = global [8 x i8] c"\01\00\00\02\00\00\03\00"
define i24 @f() {
  %v = call <2 x i24> @llvm.masked.load.v2i24.p0(ptr @bytes, i32 1, <2 x i1> <i1 false, i1 true>, <2 x i24> zeroinitializer)
  %second = extractelement <2 x i24> %v, i32 1
  ret i24 %second
}
; run: @f() == 2
