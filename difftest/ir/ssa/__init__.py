"""What LLVM and the dialect IR both give to code that works on either: a `View` and an `Editor`."""
