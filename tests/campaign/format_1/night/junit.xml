<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="difftest" time="5.51" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="difftest.findings" name="transform-wrong-result-shr_s-5defa3a2">
      <failure message="new: the transform gives a wrong result (seen 2 times)"># the transform gives a wrong result

```wat
(module
  (func $f0 (export "b") (result i32)
    i32.const -1
    i32.const 1
    i32.shr_s))
(assert_return (invoke "b") (i32.const -1))
```

- At: `@b()`
- Expected: `-1`
- Observed: `2147483647`
- Oracle and options: `interp-wasm`
- Transform: `sed s/i32.shr_s/i32.shr_u/ {in.wat}`
- Mutated from: `program.wat`
- Platform: `Linux x86_64`

What it wrote is in `output.wat`:

```wat
(module
  (func $f0 (export "b") (result i32)
    i32.const -1
    i32.const 1
    i32.shr_u))
```

## To reproduce

In this folder, either of these shows it. `repro.py` exits with 10 if it does, and with 0 if not.

```sh
python repro.py
difftest run . --transform 'sed s/i32.shr_s/i32.shr_u/ {in.wat}'
```

If the transform's name is relative, use `repro.py`: it runs from where the campaign did.

To run the command alone:

```sh
difftest lower reduced.wast --to wasm -o in.wat
sed s/i32.shr_s/i32.shr_u/ in.wat
```

Found by difftest 0.1.0, with seed 1 at case 0. The expected result is that of difftest's reference interpreter.
</failure>
    </testcase>
    <testcase classname="difftest.routes" name="sed s/i32.shr_s/i32.shr_u/ {in.wat} &gt; interp-wasm" time="0.07">
      <system-out>1 agree, 3 diverge</system-out>
    </testcase>
  </testsuite>
</testsuites>
