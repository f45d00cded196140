"""The C++ runtime of the Itanium ABI, and the parts of libstdc++ that its headers do not hold."""
