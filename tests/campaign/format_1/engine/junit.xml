<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="difftest" time="3.12" tests="3" failures="2" errors="0" skipped="0">
    <testcase classname="difftest.findings" name="toy-crash-82b4959b">
      <failure message="new: toy 1.0 crashes (seen 13 times)"># toy 1.0 crashes

```wat
(module
  (func $f0 (result i64)
    i64.const 0
    i64.popcnt))
```

- At: `compile`
- Expected: `ok`
- Observed: `crashed: SIGABRT`
- Oracle and options: `toy@1.0`
- Mutated from: `program.wat`
- Platform: `Linux x86_64`

Its message:

````
panicked at src/bits.rs:7: &lt;script&gt;�[0m ``` ]]&gt; &amp; more
````

## To reproduce

In this folder, either of these shows it. `repro.py` exits with 10 if it does, and with 0 if not.

```sh
python repro.py
difftest run .
```

Found by difftest 0.1.0, with seed 1 at case 2. The expected result is that of difftest's reference interpreter.
</failure>
    </testcase>
    <testcase classname="difftest.findings" name="toy-wrong-result-rotr-6df96866">
      <failure message="new: toy 1.0 traps differently (seen 3 times)"># toy 1.0 traps differently

```wat
(module
  (func $f0 (export "d") (result i64)
    i64.const 0
    i64.const 0
    i64.rotr))
(assert_return (invoke "d") (i64.const 0))
```

- At: `@d()`
- Expected: `0`
- Observed: `trap(unreachable)`
- Oracle and options: `toy@1.0`
- Mutated from: `program.wat`
- Platform: `Linux x86_64`

## To reproduce

In this folder, either of these shows it. `repro.py` exits with 10 if it does, and with 0 if not.

```sh
python repro.py
difftest run .
```

Found by difftest 0.1.0, with seed 1 at case 13. The expected result is that of difftest's reference interpreter.
</failure>
    </testcase>
    <testcase classname="difftest.routes" name="toy" time="0.00">
      <system-out>16 diverge</system-out>
    </testcase>
  </testsuite>
</testsuites>
