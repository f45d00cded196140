;; format: 1
;; origin: found by difftest
;; fails: jsc@2.50.6
;; fixed: not yet
;; An element segment's expression is evaluated anew by each table.init, so one item gives two objects.
(module
  (type $empty (struct))
  (table 1 eqref)
  (elem $items eqref (item (struct.new $empty)))
  (func (export "f") (result i32)
    (table.init $items (i32.const 0) (i32.const 0) (i32.const 1))
    (table.get (i32.const 0))
    (table.init $items (i32.const 0) (i32.const 0) (i32.const 1))
    (ref.eq (table.get (i32.const 0)))))
(assert_return (invoke "f") (i32.const 1))
