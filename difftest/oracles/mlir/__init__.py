"""MLIR itself, through an installed `mlir-opt` and `mlir-runner`."""
