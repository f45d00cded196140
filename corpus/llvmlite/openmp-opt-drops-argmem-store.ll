; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0
; fixed: not yet
; On an offloaded module, openmp-opt deletes a call that stores to a global through an argmem function's argument.
@g = global i32 0

define void @set(ptr %p) memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}

define void @f() {
  call void @set(ptr @g)
  ret void
}

!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"openmp", i32 51}
!1 = !{i32 1, !"openmp-device", i32 51}

; run: @f()
