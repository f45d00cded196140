"""What the LLVM and dialect generators share: drawing, rehearsing and repairing a sketch to render."""
