"""The abstract machine behind the LLVM and dialect interpreters: poison, open values, pointers, memory.

An integer or a float is `int | Open`, a pointer is `Pointer | int | Open`, and a vector is a tuple of lanes.
Operations are named as LLVM names them, and each is built once for its types and then called many times.
"""
