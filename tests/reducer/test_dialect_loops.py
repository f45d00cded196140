from difftest.ir.dialect.language import LANGUAGE
from difftest.model.limits import FUZZ_LIMITS
from difftest.reducer.passes import dialect_loops, dialect_shapes
from difftest.reducer.passes.catalogue import is_valid, passes_for


def proposals(propose, text):
    """Each edit alone. All must be valid."""
    edits = propose(passes_for("dialect").make_view(LANGUAGE.parse(text), FUZZ_LIMITS))
    cases = [edits.apply([item]) for item in edits.items]
    assert all(map(is_valid, cases))
    return "\n".join(map(LANGUAGE.format_case, cases))


NEST = """
memref.global @g : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @f(%n: index, %v: vector<4xi32>) -> vector<4xi32> {
  %m = memref.get_global @g : memref<4xi32>
  affine.for %i = 0 to min affine_map<()[n] -> (n, 4)>()[%n] {
    %x = affine.load %m[(%i + symbol(%n)) mod 4] : memref<4xi32>
    affine.store %x, %m[%i] : memref<4xi32>
  }
  return %v : vector<4xi32>
}
// run: @f(3, <5, 6, 7, 8>)
"""


def test_a_map_loses_results_terms_and_operands():
    texts = proposals(dialect_loops.simplify_maps, NEST)
    for simpler in ("= 0 to 4 {", "= 0 to %0 {", "[(%3 + 3) mod 4]", "[%3 mod 4]", "[%3 + symbol(%0)]"):
        assert simpler in texts


def test_a_size_shrinks_in_types_constants_bounds_and_arguments():
    texts = proposals(dialect_shapes.shrink_sizes, NEST)
    for smaller in ("dense<[1, 2]> : tensor<2xi32>", "(s0, 2)", "@f(3, <5, 6>)"):
        assert smaller in texts


def test_a_parallel_loop_loses_a_counter_or_a_reduction():
    texts = proposals(
        dialect_loops.simplify_loops,
        """func.func @f(%a: index, %b: index) -> (index, i32) {
          %r = scf.parallel (%i, %j) = (%a, %b) to (%b, %b) step (%b, %a) init (%a) -> index {
            vector.print %i : index
            scf.reduce(%j : index) { ^bb0(%x: index, %y: index): scf.reduce.return %x : index }
          }
          %s = affine.parallel (%i, %j) = (0, max(1, 2)) to (3, 4) reduce ("addi") -> i32 {
            %k = arith.index_cast %i : index to i32
            vector.print %j : index
            affine.yield %k : i32
          }
          return %r, %s : index, i32
        }
        // run: @f(1, 2)""",
    )
    for simpler in (
        "= (%1) to (%1) step (%0) init",
        "step (%1, %0) {",
        "= (max(1, 2)) to (4)",
        "to (3, 4) {",
    ):
        assert simpler in texts
