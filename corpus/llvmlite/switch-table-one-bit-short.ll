; format: 1
; origin: found by difftest
; fails: llvmlite@0.50.0:codegen=none,passes=simplifycfg<switch-to-lookup>
; fixed: not yet
; simplifycfg turns a switch on an i5 into an unguarded table of 31 bits, so the last of the 32 values gives poison.
define i1 @f(i5 %x) {
entry:
  switch i5 %x, label %other [ i5 4, label %yes
                               i5 5, label %no
                               i5 11, label %no
                               i5 15, label %no ]
yes:
  br label %done
no:
  br label %done
other:
  br label %done
done:
  %answer = phi i1 [ true, %yes ], [ false, %no ], [ false, %other ]
  ret i1 %answer
}
; run: @f(-1) == 0
