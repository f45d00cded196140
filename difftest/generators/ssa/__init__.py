"""What the LLVM and dialect generators share: drawing and repairing a sketch to render."""
