from difftest.reducer.passes import dialect_arrays, dialect_shapes
from difftest.reducer.passes.ssa import functions, values
from tests.reducer.test_dialect_loops import proposals

KERNEL = """
#same = affine_map<(i, j) -> (i, j)>
func.func @f(%a: tensor<?x1xi32>, %b: tensor<?xi32>) -> tensor<?x1xi32> {
  %r = linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> (i)>, #same],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<?x1xi32>, tensor<?xi32>) outs(%a : tensor<?x1xi32>) {
  ^bb0(%x: i32, %y: i32, %z: i32):
    %sum = arith.addi %x, %y : i32
    linalg.yield %sum : i32
  } -> tensor<?x1xi32>
  return %r : tensor<?x1xi32>
}
// run: @f([[1], [2]], [10, 20])
"""
SLICE = """
func.func @f(%t: tensor<4xi32>, %start: index, %size: index) -> tensor<?xi32> {
  %r = tensor.extract_slice %t[%start] [%size] [1] : tensor<4xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}
// run: @f([1, 2, 3, 4], 1, 2)
"""


def test_a_computed_tensor_becomes_an_argument_or_a_constant():
    assert "[[11], [22]])" in proposals(functions.use_parameter, KERNEL)
    assert "dense<[[11], [22]]>" in proposals(values.use_constant, KERNEL)


def test_sizes_and_offsets_become_static():
    assert "[1][2][1] : tensor<4xi32> to tensor<2xi32>" in proposals(dialect_arrays.make_shapes_static, SLICE)
    assert "[1][%2][1]" in proposals(dialect_arrays.make_numbers_static, SLICE)


def test_arguments_shrink_with_their_types():
    assert "@f([1, 2], 1, 2)" in proposals(dialect_shapes.shrink_sizes, SLICE)


def test_a_generic_operation_loses_operands_and_unit_loops():
    assert "ins(%1 : tensor<?xi32>)" in proposals(dialect_arrays.drop_structured_operands, KERNEL)
    squeezed = proposals(dialect_arrays.drop_unit_dimensions, KERNEL)
    assert 'iterator_types = ["parallel"]' in squeezed
    assert "@f([1, 2], [10, 20])" in squeezed


def test_a_buffer_that_loses_a_dimension_loses_its_layout():
    text = "func.func @f(%m: memref<2x1xi8, strided<[?, ?]>>) { return }\n// run: @f([[1], [2]])"
    assert "(%0: memref<2xi8>)" in proposals(dialect_arrays.drop_unit_dimensions, text)
