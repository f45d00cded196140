"""std::exception and the classes derived from it, and the functions with which the headers throw them."""

from functools import partial
from typing import NoReturn

from difftest.ir.libc.arguments import Arguments
from difftest.ir.libc.context import Context
from difftest.ir.libc.cxx.exceptions import allocate_exception, drop_reference, runtime, throw
from difftest.ir.libc.cxx.types import add_type, address_point, type_info
from difftest.ir.libc.formatting import Formatter
from difftest.ir.libc.table import variable
from difftest.ir.machine.pointers import Pointer, Scalar

# Each with its base. An object of these is only a pointer to its vtable.
_PLAIN = {
    "exception": "",
    **dict.fromkeys(
        ("bad_alloc", "bad_cast", "bad_typeid", "bad_exception", "bad_function_call"), "exception"
    ),
    "bad_array_new_length": "bad_alloc",
}
# These have a pointer to their message as well.
_WITH_MESSAGE = {
    **dict.fromkeys(("logic_error", "runtime_error"), "exception"),
    **dict.fromkeys(("domain_error", "invalid_argument", "length_error", "out_of_range"), "logic_error"),
    **dict.fromkeys(("range_error", "overflow_error", "underflow_error"), "runtime_error"),
}
_STRING = "RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"


def _mangled(name: str) -> str:
    return f"St{len(name)}{name}"


def _construct(name: str, libc: Context, this: Scalar, message: Scalar | None = None) -> None:
    libc.store_pointer(this, address_point(libc, f"_ZTV{_mangled(name)}"))
    if message is not None:
        libc.store_pointer(this, message, 1)


def _kept(libc: Context, text: Scalar) -> Pointer:
    return libc.constant(libc.read_string(text) + b"\0")


def throw_error(libc: Context, name: str, message: str | None = None) -> NoReturn:
    this = allocate_exception(libc, 2 * libc.pointer_bytes)
    _construct(
        name, libc, this, None if message is None else libc.constant(message.encode("latin-1") + b"\0")
    )
    throw(libc, this, type_info(libc, _mangled(name)), 0)


def _add_class(name: str, base: str) -> None:
    mangled = _mangled(name)
    methods = (f"_ZN{mangled}D1Ev", f"_ZN{mangled}D0Ev", f"_ZNK{mangled}4whatEv")

    def vtable(libc: Context) -> Pointer:
        return libc.record(0, type_info(libc, mangled), *map(libc.memory.allocate_function, methods))

    add_type(mangled, "si_class" if base else "class", base and _mangled(base))
    variable(f"_ZTV{mangled}", vtable, native=False)
    runtime([methods[0], f"_ZN{mangled}D2Ev"], "v p")(lambda libc, this: None)
    runtime(methods[1], "v p")(lambda libc, this: libc.memory.free(this))


def _add_plain(name: str) -> None:
    text = f"{'' if name == 'bad_function_call' else 'std::'}{name}\0".encode()
    runtime(f"_ZNK{_mangled(name)}4whatEv", "p p")(lambda libc, this: libc.constant(text))
    runtime(f"_Z{_mangled(f'__throw_{name}')}v", "v")(partial(throw_error, name=name))


def _add_with_message(name: str) -> None:
    mangled, construct = _mangled(name), partial(_construct, name)
    messages = {
        "PKc": _kept,
        _STRING: lambda libc, string: _kept(libc, libc.load_pointer(string)),
        **dict.fromkeys(("RKS_", "OS_"), lambda libc, other: libc.load_pointer(other, 1)),
    }
    for parameter, message in messages.items():
        runtime([f"_ZN{mangled}C{form}E{parameter}" for form in "12"], "v pp")(
            lambda libc, this, source, message=message: construct(libc, this, message(libc, source))
        )
    runtime(f"_ZNK{mangled}4whatEv", "p p")(lambda libc, this: libc.load_pointer(this, 1))
    runtime([f"_ZN{mangled}aSERKS_", f"_ZN{mangled}aSEOS_"], "p pp")(_assign)
    runtime(f"_Z{_mangled(f'__throw_{name}')}PKc", "v p")(
        lambda libc, text: throw_error(libc, name, libc.read_string(text).decode("latin-1"))
    )


def _assign(libc: Context, this: Scalar, other: Scalar) -> Scalar:
    libc.store_pointer(this, libc.load_pointer(other, 1), 1)
    return this


for _name, _base in (_PLAIN | _WITH_MESSAGE).items():
    _add_class(_name, _base)
    (_add_plain if _name in _PLAIN else _add_with_message)(_name)
for _name in ("bad_cast", "bad_typeid", "throw_bad_array_new_length"):
    runtime(f"__cxa_{_name}", "v")(partial(throw_error, name=_name.removeprefix("throw_")))


# A base for other errors, which holds an exception_ptr after the pointer to its vtable.
_NESTED = _mangled("nested_exception")
add_type(_NESTED, "class")
variable(f"_ZTV{_NESTED}", lambda libc: libc.record(0, type_info(libc, _NESTED), 0, 0), native=False)
runtime(f"_ZN{_NESTED}D2Ev", "v p")(
    lambda libc, this: drop_reference(libc, libc.at(this, libc.pointer_bytes))
)


@runtime("_ZSt24__throw_out_of_range_fmtPKcz", "v p...")
def _throw_out_of_range(libc: Context, template: Scalar, arguments: Arguments) -> NoReturn:
    message = Formatter(libc).format(libc.read_string(template), arguments)
    throw_error(libc, "out_of_range", message.decode("latin-1"))
