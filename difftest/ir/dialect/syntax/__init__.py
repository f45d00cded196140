"""MLIR's text, in its generic and its custom form."""
