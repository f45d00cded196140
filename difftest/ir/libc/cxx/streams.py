"""std::cout and std::cerr, with the fields that libstdc++'s inline manipulators read and write."""

from enum import IntFlag
from functools import partial

from difftest.ir.libc.context import Context
from difftest.ir.libc.cxx.exceptions import runtime
from difftest.ir.libc.cxx.strings import String
from difftest.ir.libc.formatting import MAX_FIELD, Field, Formatter, format_integer
from difftest.ir.libc.streams import Stream, Streams
from difftest.ir.libc.table import CallSite, Run, models_by_type, variable
from difftest.ir.machine.allocations import Allocation
from difftest.ir.machine.casts import conversion
from difftest.ir.machine.pointers import Pointer, Scalar, pointer_to_integer
from difftest.ir.machine.stops import Exhausted
from difftest.ir.numerics.floats import F64, format_of
from difftest.ir.numerics.integers import signed
from difftest.model.errors import UnsupportedError
from difftest.model.values import Value

# An ostream is a pointer to its vtable and then a basic_ios, whose fields lie here on a 64-bit machine.
_IOS, _OSTREAM_BYTES = 8, 272
_PRECISION, _WIDTH, _FLAGS, _STATE, _FILL, _HAS_FILL, _CTYPE = 8, 16, 24, 32, 224, 225, 240
# Of a ctype<char>, the headers read only a byte that says that the table after it widens characters.
_CTYPE_OBJECT = (bytes(56) + b"\1" + bytes(range(256))).ljust(576, b"\0")
_OSTREAM = "St13basic_ostreamIcT_E"
_ANY_OSTREAM = "St13basic_ostreamIT_T0_E"
_TRAITS = "St11char_traitsIcE"
_BASIC_IOS = f"St9basic_iosIc{_TRAITS}E"


class _Format(IntFlag):
    BOOLALPHA, DEC, FIXED, HEX, INTERNAL, LEFT, OCT, RIGHT = (1 << bit for bit in range(8))
    SCIENTIFIC, SHOWBASE, SHOWPOINT, SHOWPOS, SKIPWS, UNITBUF, UPPER = (1 << bit for bit in range(8, 15))


def _descriptors(libc: Context) -> dict[Allocation, int]:
    return {}


def _standard_object(descriptor: int, libc: Context) -> Pointer:
    if libc.pointer_bits != 64:
        raise UnsupportedError("C++ streams on a machine with narrow pointers")
    this = libc.allocate(_OSTREAM_BYTES)
    ios = this.moved(_IOS)
    libc.store_pointer(this, libc.record(_IOS, 0, 0, 0).moved(3 * libc.pointer_bytes))
    libc.store(ios, 6, 64, _PRECISION)
    libc.store(ios, _Format.DEC | _Format.SKIPWS, 32, _FLAGS)
    libc.store(ios, ord(" "), 8, _FILL)
    libc.store(ios, 1, 8, _HAS_FILL)
    libc.store_pointer(ios.moved(_CTYPE), libc.constant(_CTYPE_OBJECT))
    libc.state(_descriptors)[this.allocation] = descriptor
    return this


for _name, _descriptor in (("cout", 1), ("cerr", 2), ("clog", 2)):
    variable(f"_ZSt4{_name}", partial(_standard_object, _descriptor), native=False)


class _Output:
    def __init__(self, libc: Context, this: Scalar) -> None:
        self.libc, self.this, self.ios = libc, this, libc.at(this, _IOS)
        if self.ios.allocation not in libc.state(_descriptors):
            raise UnsupportedError("a C++ stream other than cout and cerr")
        libc.change_hidden_state()
        self.stream: Stream = libc.state(Streams).standard(libc.state(_descriptors)[self.ios.allocation])
        self.formatter = Formatter(libc, is_compared=self.stream.is_compared)
        self.format = _Format(libc.load(self.ios, 32, _FLAGS))

    def setting(self, offset: int) -> int:
        if (number := self.libc.load_signed(self.ios, 64, offset)) > MAX_FIELD:
            raise Exhausted("memory")
        return number

    def flags(self, showing: int) -> str:
        return "+" * bool(self.format & _Format.SHOWPOS) + "#" * bool(self.format & showing)

    def write(self, text: bytes) -> Scalar:
        if not self.libc.load(self.ios, 32, _STATE):
            self.stream.write(text)
        return self.this

    def write_padded(self, text: bytes, prefix: int = 0) -> Scalar:
        padding = bytes([self.libc.load(self.ios, 8, _FILL)]) * (self.setting(_WIDTH) - len(text))
        self.libc.store(self.ios, 0, 64, _WIDTH)
        cut = len(text) if self.format & _Format.LEFT else prefix if self.format & _Format.INTERNAL else 0
        return self.write(text[:cut] + padding + text[cut:])

    def write_number(self, text: str) -> Scalar:
        return self.write_padded(text.encode(), 1 if text[0] in "+-" else 2 * (text[:2].lower() == "0x"))


def _insert_integer(libc: Context, call: CallSite, code: str) -> Run:
    bits, is_signed = call.params[1].bits, code in "silx"

    def run(this: Scalar, value: Value) -> Scalar:
        output = _Output(libc, this)
        number, format = output.formatter.decide(value), output.format
        if code == "b" and format & _Format.BOOLALPHA:
            return output.write_padded(b"true" if number else b"false")
        kind = "x" if format & _Format.HEX else "o" if format & _Format.OCT else "d" if is_signed else "u"
        number = signed(number, bits) if kind == "d" else number
        kind = "X" if kind == "x" and format & _Format.UPPER else kind
        return output.write_number(format_integer(number, kind, Field(output.flags(_Format.SHOWBASE))))

    return run


def _insert_float(libc: Context, call: CallSite) -> Run:
    form = F64 if call.params[1].bits == 32 else format_of(call.params[1])

    def run(this: Scalar, value: Value) -> Scalar:
        output = _Output(libc, this)
        kind = "gfea"[bool(output.format & _Format.FIXED) + 2 * bool(output.format & _Format.SCIENTIFIC)]
        precision = output.setting(_PRECISION)
        field = Field(output.flags(_Format.SHOWPOINT), 0, None if kind == "a" or precision < 0 else precision)
        number = (
            conversion("fpext", libc.types["f"], libc.types["d"])(value)
            if call.params[1].bits == 32
            else value
        )
        kind = kind.upper() if output.format & _Format.UPPER and kind != "f" else kind
        return output.write_number(output.formatter.float(number, form, kind, field))

    return run


def _inserters(code: str) -> list[str]:
    return [f"_ZNSolsE{code}", f"_ZNSo9_M_insertI{code}EERSoT_"]


for _code in "bstijlmxy":
    models_by_type(_inserters(_code), "p pi", native=False)(partial(_insert_integer, code=_code))
for _code, _letter in zip("fde", "fdL", strict=True):
    models_by_type(_inserters(_code), f"p p{_letter}", native=False)(_insert_float)


@runtime(_inserters("PKv"), "p pp")
def _insert_address(libc: Context, this: Scalar, pointer: Scalar) -> Scalar:
    output = _Output(libc, this)
    return output.write_number(
        format_integer(output.formatter.decide(pointer_to_integer(pointer)), "x", Field("#"))
    )


@runtime([f"_ZStlsI{_TRAITS}ER{_OSTREAM}S5_PK{code}" for code in "cah"], "p pp")
def _insert_text(libc: Context, this: Scalar, text: Scalar) -> Scalar:
    return _Output(libc, this).write_padded(libc.read_string(text))


@runtime([f"_ZStlsI{_TRAITS}ER{_OSTREAM}S5_{code}" for code in "cah"], "p pc")
def _insert_character(libc: Context, this: Scalar, character: Value) -> Scalar:
    return _Output(libc, this).write_padded(bytes([libc.decide(character)]))


@runtime(f"_ZStlsIc{_TRAITS}SaIcEER{_ANY_OSTREAM}S7_RKNSt7__cxx1112basic_stringIS4_S5_T1_EE", "p pp")
def _insert_string(libc: Context, this: Scalar, string: Scalar) -> Scalar:
    return _Output(libc, this).write_padded(String(libc, string).text)


@runtime(f"_ZSt16__ostream_insertIc{_TRAITS}ER{_ANY_OSTREAM}S6_PKS3_l", "p ppz")
def _insert_bytes(libc: Context, this: Scalar, data: Scalar, size: int) -> Scalar:
    return _Output(libc, this).write_padded(libc.memory.read_bytes(data, size))


@runtime("_ZNSo5writeEPKcl", "p ppz")
def _write(libc: Context, this: Scalar, data: Scalar, size: int) -> Scalar:
    return _Output(libc, this).write(libc.memory.read_bytes(data, size))


runtime("_ZNSo3putEc", "p pc")(lambda libc, this, byte: _Output(libc, this).write(bytes([libc.decide(byte)])))
runtime(f"_ZSt4endlIc{_TRAITS}ER{_ANY_OSTREAM}S6_", "p p")(
    lambda libc, this: _Output(libc, this).write(b"\n")
)
runtime(f"_ZNSo5flushEv _ZSt5flushIc{_TRAITS}ER{_ANY_OSTREAM}S6_", "p p")(lambda libc, this: this)
runtime("_ZNSolsEPFRSoS_E", "p pp")(lambda libc, this, manipulator: libc.call_back(manipulator, [this], "p"))


@runtime("_ZNSolsEPFRSt8ios_baseS0_E", "p pp")
def _manipulate(libc: Context, this: Scalar, manipulator: Scalar) -> Scalar:
    libc.call_back(manipulator, [libc.at(this, _IOS)], "p")
    return this


def _set(offset: int, bits: int, libc: Context, this: Scalar, number: Value) -> Scalar:
    libc.store(_Output(libc, this).ios, libc.decide(number), bits, offset)
    return this


for _name, _letter, _offset, _bits in (
    ("St5_Setw", "i", _WIDTH, 64),
    ("St13_Setprecision", "i", _PRECISION, 64),
    ("St8_SetfillIS3_E", "c", _FILL, 8),
):
    runtime(f"_ZStlsIc{_TRAITS}ER{_ANY_OSTREAM}S6_{_name}", f"p p{_letter}")(partial(_set, _offset, _bits))

runtime(f"_ZN{_BASIC_IOS}5clearESt12_Ios_Iostate", "v pi")(
    lambda libc, ios, state: libc.store(ios, state, 32, _STATE)
)
runtime(f"_ZNK{_BASIC_IOS}5widenEc", "i pi")(lambda libc, ios, character: character)
runtime("_ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev", "v p")(lambda libc, this: None)
runtime("_ZNSt8ios_base15sync_with_stdioEb", "i i")(lambda libc, is_wanted: 1)
