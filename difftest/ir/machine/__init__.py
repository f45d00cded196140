"""The abstract machine behind the LLVM and dialect interpreters: poison, open values, pointers, memory,
and the meaning of each operation that the two share.

An integer or a float is `int | Open`, a pointer is `Pointer | int | Open`, and a vector is a tuple of lanes.
Operations are named as LLVM names them. `meanings.prepare` builds one for its types, to be called many times.
"""
