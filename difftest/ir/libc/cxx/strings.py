"""std::string, as libstdc++ lays it out. Code from its headers runs beside this, so capacities grow alike.

It holds a pointer to its characters, their count, and then either 16 bytes for them or their capacity.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from difftest.ir.libc.context import Context, is_same
from difftest.ir.libc.cxx.errors import throw_error
from difftest.ir.libc.cxx.exceptions import runtime
from difftest.ir.libc.heap import allocate
from difftest.ir.libc.table import Run
from difftest.ir.machine.pointers import Pointer, Scalar
from difftest.ir.machine.stops import Undefined
from difftest.ir.numerics.integers import ones, wrap
from difftest.model.values import Value

_CLASS = "St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
_LOCAL_CAPACITY = 15
_ITERATOR = "N9__gnu_cxx17__normal_iteratorIPKcS4_EE"
_RANGES = ("PKcS7_", "S5_S5_", f"{_ITERATOR}SA_", "N9__gnu_cxx17__normal_iteratorIS5_S4_EES8_")


class String:
    def __init__(self, libc: Context, this: Scalar) -> None:
        self.libc, self.this = libc, this
        self.local = libc.at(this, 2 * libc.pointer_bytes)
        self.max_size = ones(libc.size_bits - 1)

    @property
    def data(self) -> Pointer:
        return self.libc.at(self.libc.load_pointer(self.this), 0)

    @property
    def size(self) -> int:
        return self.libc.load(self.this, self.libc.size_bits, self.libc.pointer_bytes)

    @property
    def is_local(self) -> bool:
        return is_same(self.data, self.local)

    @property
    def capacity(self) -> int:
        return _LOCAL_CAPACITY if self.is_local else self.libc.load(self.local, self.libc.size_bits)

    @property
    def text(self) -> bytes:
        return _bytes(self.libc, self.data, self.size)

    def set_data(self, data: Scalar) -> None:
        self.libc.store_pointer(self.this, data)

    def set_capacity(self, capacity: int) -> None:
        self.libc.store(self.local, capacity, self.libc.size_bits)

    def set_count(self, size: int) -> None:
        self.libc.store(self.this, size, self.libc.size_bits, self.libc.pointer_bytes)

    def set_size(self, size: int) -> None:
        self.set_count(size)
        self.libc.store(self.data, 0, 8, size)

    def dispose(self) -> None:
        if not self.is_local:
            self.libc.memory.free(self.data)

    def grown(self, wanted: int, old: int) -> int:
        if wanted > self.max_size:
            throw_error(self.libc, "length_error", "basic_string::_M_create")
        return max(wanted, 2 * old) if wanted > old else wanted

    def move_to_heap(self, capacity: int, position: int, removed: int = 0, gap: int = 0) -> None:
        """Leaves a gap at `position`, in the place of some characters."""
        if position + removed > self.size:
            raise Undefined("out-of-bounds load")
        libc, old, new = self.libc, self.data, allocate(self.libc, capacity + 1)
        libc.copy(new, old, position)
        libc.copy(new.moved(position + gap), old.moved(position + removed), self.size - position - removed)
        self.dispose()
        self.set_data(new)
        self.set_capacity(capacity)

    def checked(self, position: int, function: str, name: str = "__pos") -> int:
        if position > self.size:
            message = f"{function}: {name} (which is {position}) > this->size() (which is {self.size})"
            throw_error(self.libc, "out_of_range", message)
        return position

    def part(self, position: int, count: int, *, function: str = "substr") -> bytes:
        return self.text[self.checked(position, f"basic_string::{function}") :][:count]

    def construct(self, text: bytes = b"") -> None:
        self.set_data(self.local)
        self.set_size(0)
        if len(text) > _LOCAL_CAPACITY:
            self.move_to_heap(len(text), 0)
        self.assign(text)

    def replace(self, position: int, count: int, text: bytes, function: str = "replace") -> Scalar:
        size = self.size
        count = min(count, size - self.checked(position, f"basic_string::{function}"))
        if (new_size := size - count + len(text)) > self.capacity:
            self.move_to_heap(self.grown(new_size, self.capacity), position, count, len(text))
        else:
            rest, kept = self.data.moved(position + count), size - position - count
            self.libc.copy(self.data.moved(position + len(text)), rest, kept, may_overlap=True)
        self.libc.memory.write_bytes(self.data.moved(position), text)
        self.set_size(new_size)
        return self.this

    def assign(self, text: bytes) -> Scalar:
        return self.replace(0, self.size, text)

    def append(self, text: bytes) -> Scalar:
        return self.replace(self.size, 0, text)

    def take(self, source: Scalar) -> Scalar:
        """Move assignment, which hands its own buffer over."""
        other = String(self.libc, source)
        if is_same(source, self.this):
            return self.this
        if other.is_local:
            self.assign(other.text)
        else:
            size, buffers = other.size, [(it.data, it.capacity, it.is_local) for it in (other, self)]
            for string, (data, capacity, is_local) in zip((self, other), buffers, strict=True):
                string.set_data(string.local if is_local else data)
                if not is_local:
                    string.set_capacity(capacity)
            self.set_count(size)
        other.set_size(0)
        return self.this


def _bytes(libc: Context, data: Scalar, size: int) -> bytes:
    return libc.memory.read_bytes(data, size) if libc.host.charge_for(size) else b""


def _repeated(libc: Context, count: int, character: Value) -> bytes:
    if count >> libc.size_bits - 2:
        throw_error(libc, "length_error", "basic_string::_M_replace_aux")
    libc.memory.release(allocate(libc, count).allocation)  # before Python is asked for as much
    return bytes([libc.decide(character)]) * count


# The ways to pass characters: as they are mangled, their letters, and how to read them.
_TEXTS: dict[str, tuple[str, Callable[..., bytes]]] = {
    "PKc": ("p", Context.read_string),
    "PKcm": ("pz", _bytes),
    "St16initializer_listIcE": ("pz", _bytes),
    "RKS4_": ("p", lambda libc, other: String(libc, other).text),
    "RKS4_mm": ("pzz", lambda libc, other, *span: String(libc, other).part(*span)),
    "mc": ("zc", _repeated),
    "c": ("c", lambda libc, character: bytes([libc.decide(character)])),
}


def _member(signatures: str, prototype: str, run: Run) -> None:
    """A signature reads like "size:v", and serves the constant member too. The prototype omits `this`."""
    result, _, params = prototype.partition(" ")
    for name, mangled in (signature.split(":") for signature in signatures.split()):
        coded = name if len(name) == 2 and name != "at" else f"{len(name)}{name}"
        runtime([f"_ZN{const}{_CLASS}{coded}E{mangled}" for const in ("", "K")], f"{result} p{params}")(
            lambda libc, this, *args: run(String(libc, this), *args)
        )


def _taking_text(signature: str, prototype: str, run: Run, after: tuple[str, str] = ("", "")) -> None:
    """One overload for each way to pass characters. `after` is a last parameter, mangled and as a letter."""
    start = len(prototype.partition(" ")[2])

    def overload(read: Callable[..., bytes], end: int, string: String, *args: Any) -> Any:
        return run(string, *args[:start], read(string.libc, *args[start:end]), *args[end:])

    for mangled, (letters, read) in _TEXTS.items():
        whole = f"{prototype}{' ' * (' ' not in prototype)}{letters}{after[1]}"
        _member(f"{signature}{mangled}{after[0]}", whole, partial(overload, read, start + len(letters)))


def _move_construct(string: String, source: Scalar, *allocator: Scalar) -> None:
    string.construct()
    string.take(source)


for _form in ("C1", "C2"):
    _taking_text(f"{_form}:", "v", String.construct)
    _taking_text(f"{_form}:", "v", lambda string, text, allocator: string.construct(text), ("RKS3_", "p"))
    _member(f"{_form}:v", "v", String.construct)
    _member(f"{_form}:RKS3_", "v p", lambda string, allocator: string.construct())
    _member(f"{_form}:OS4_", "v p", _move_construct)
    _member(f"{_form}:OS4_RKS3_", "v pp", _move_construct)
    for _allocator in ("OS3_", "RKS3_"):
        runtime(f"_ZN{_CLASS}12_Alloc_hider{_form}EPc{_allocator}", "v ppp")(
            lambda libc, this, data, allocator: libc.store_pointer(this, data)
        )
_member("_M_construct:mc", "v zc", lambda string, *fill: string.construct(_repeated(string.libc, *fill)))
_member("D1:v D2:v _M_dispose:v", "v", String.dispose)
_member("_M_destroy:m", "v z", lambda string, capacity: string.dispose())

_member("size:v length:v", "z", lambda string: string.size)
_member("capacity:v", "z", lambda string: string.capacity)
_member("max_size:v", "z", lambda string: string.max_size)
_member("empty:v", "i", lambda string: int(not string.size))
_member("_M_is_local:v", "i", lambda string: int(string.is_local))
_member("data:v c_str:v begin:v cbegin:v front:v _M_data:v", "p", lambda string: string.data)
_member("end:v cend:v", "p", lambda string: string.data.moved(string.size))
_member("back:v", "p", lambda string: string.data.moved(string.size - 1))
_member("ix:m", "p z", lambda string, index: string.data.moved(index))
_member("_M_local_data:v", "p", lambda string: string.local)
_member("_M_get_allocator:v", "p", lambda string: string.this)
_member("_M_data:Pc", "v p", String.set_data)
_member("_M_capacity:m", "v z", String.set_capacity)
_member("_M_length:m", "v z", String.set_count)
_member("_M_set_length:m", "v z", String.set_size)
_member("clear:v", "v", lambda string: string.set_size(0))
_member("pop_back:v", "v", lambda string: string.set_size(string.size - 1))
_member("aS:OS4_ assign:OS4_", "p p", String.take)

for _name in ("assign", "aS", "_M_assign"):
    _taking_text(f"{_name}:", "p", String.assign)
for _name in ("append", "pL", "_M_append", "push_back"):
    _taking_text(f"{_name}:", "p", String.append)
for _name in ("replace", "_M_replace", "_M_replace_aux"):
    _taking_text(f"{_name}:mm", "p zz", String.replace)
_taking_text("insert:m", "p z", lambda string, at, text: string.replace(at, 0, text, "insert"))
_member("erase:mm _M_erase:mm", "p zz", lambda string, at, count: string.replace(at, count, b"", "erase"))


def _replace_between(string: String, first: Scalar, last: Scalar, text: bytes = b"") -> Pointer:
    start, stop = (string.libc.at(each, 0).offset - string.data.offset for each in (first, last))
    string.replace(start, stop - start, text)
    return string.data.moved(start)


_member(f"erase:{_ITERATOR}S9_", "p pp", _replace_between)
_member(f"erase:{_ITERATOR}", "p p", lambda string, at: _replace_between(string, at, string.libc.at(at, 1)))
_taking_text(f"insert:{_ITERATOR}", "p p", lambda string, at, text: _replace_between(string, at, at, text))


def _at(string: String, index: int) -> Pointer:
    if index >= string.size:
        message = f"basic_string::at: __n (which is {index}) >= this->size() (which is {string.size})"
        throw_error(string.libc, "out_of_range", message)
    return string.data.moved(index)


def _resize(string: String, size: int, character: Value = 0) -> None:
    string.append(_repeated(string.libc, max(size - string.size, 0), character))
    string.set_size(size)


def _reserve(string: String, capacity: int) -> None:
    if capacity > string.capacity:
        string.move_to_heap(string.grown(capacity, string.capacity), string.size)
        string.set_size(string.size)


def _shrink(string: String) -> None:
    text = string.text
    string.dispose()
    string.construct(text)


def _create(string: String, capacity: Scalar, old: int) -> Pointer:
    libc = string.libc
    libc.store(capacity, grown := string.grown(libc.load(capacity, libc.size_bits), old), libc.size_bits)
    return allocate(libc, grown + 1)


def _mutate(string: String, position: int, removed: int, source: Scalar, count: int) -> None:
    text = b"" if source == 0 else _bytes(string.libc, source, count)
    string.move_to_heap(
        string.grown(string.size + count - removed, string.capacity), position, removed, count
    )
    string.libc.memory.write_bytes(string.data.moved(position), text)


def _swap(string: String, other: Scalar) -> None:
    spare = String(string.libc, allocate(string.libc, 2 * string.libc.pointer_bytes + _LOCAL_CAPACITY + 1))
    for to, source in ((spare, string.this), (string, other), (String(string.libc, other), spare.this)):
        if not is_same(string.this, other):
            _move_construct(to, source)
    string.libc.memory.free(spare.this)


def _copy_out(string: String, buffer: Scalar, count: int, position: int) -> int:
    string.libc.memory.write_bytes(buffer, text := string.part(position, count, function="copy"))
    return len(text)


def _check_length(string: String, removed: int, added: int, message: Scalar) -> None:
    if string.size - removed + added > string.max_size:
        throw_error(string.libc, "length_error", string.libc.read_string(message).decode("latin-1"))


_member("at:m", "p z", _at)
_member("resize:m", "v z", _resize)
_member("resize:mc", "v zc", _resize)
_member("reserve:m", "v z", _reserve)
_member("reserve:v shrink_to_fit:v", "v", _shrink)
_member("_M_create:Rmm", "p pz", _create)
_member("_M_mutate:mmPKcm", "v zzpz", _mutate)
_member("swap:RS4_", "v p", _swap)
_member("copy:Pcmm", "z pzz", _copy_out)
_member("_M_check_length:mmPKc", "v zzp", _check_length)
_member(
    "_M_check:mPKc", "z zp", lambda it, at, name: it.checked(at, it.libc.read_string(name).decode("latin-1"))
)
_member("_M_limit:mm", "z zz", lambda string, position, count: min(count, string.size - position))
# These return an object, whose place comes before `this`.
_member(
    "substr:mm",
    "v pzz",
    lambda new, old, *span: new.construct(String(new.libc, old).part(*span)),
)
_member("get_allocator:v", "v p", lambda allocator, string: None)
_member("rend:v crend:v", "v p", lambda new, old: new.set_data(String(new.libc, old).data))
_member(
    "rbegin:v crbegin:v",
    "v p",
    lambda new, old: new.set_data((it := String(new.libc, old)).data.moved(it.size)),
)


def _compare(libc: Context, left: bytes, right: bytes) -> Value:
    difference = next((a - b for a, b in zip(left, right, strict=False) if a != b), 0)
    if difference > 0:
        return libc.some_but_zero(difference, may_be_negative=False)
    return (
        libc.some(wrap(difference, libc.int_bits), ones(libc.int_bits - 1))
        if difference
        else len(left) - len(right)
    )


_taking_text("compare:", "i", lambda string, text: _compare(string.libc, string.text, text))
_taking_text(
    "compare:mm",
    "i zz",
    lambda it, at, count, text: _compare(it.libc, it.part(at, count, function="compare"), text),
)


def _find_of(text: bytes, wanted: bytes, start: int, *, is_backward: bool, is_in: bool) -> int:
    places = range(min(start, len(text) - 1), -1, -1) if is_backward else range(start, len(text))
    return next((place for place in places if (text[place] in wanted) == is_in), -1)


def _add_search(name: str, search: Callable[[bytes, bytes, int], int]) -> None:
    def counted(string: String, data: Scalar, start: int, count: int) -> int:
        return search(string.text, _bytes(string.libc, data, count), start)

    def whole(read: Callable[..., bytes], string: String, wanted: Scalar, start: int) -> int:
        return search(string.text, read(string.libc, wanted), start)

    _member(f"{name}:PKcmm", "z pzz", counted)
    for mangled in ("PKc", "RKS4_", "c"):
        letter, read = _TEXTS[mangled]
        _member(f"{name}:{mangled}m", f"z {letter}z", partial(whole, read))


_add_search("find", bytes.find)
_add_search("rfind", lambda text, wanted, start: text.rfind(wanted, 0, start + len(wanted)))
for _end, _negation in product(("first", "last"), ("", "not_")):
    _add_search(
        f"find_{_end}_{_negation}of", partial(_find_of, is_backward=_end == "last", is_in=not _negation)
    )

runtime([f"_ZN{_CLASS}7_S_{name}EPcPKcm" for name in ("copy", "move")], "v ppz")(
    partial(Context.copy, may_overlap=True)
)
runtime(f"_ZN{_CLASS}9_S_assignEPcmc", "v pzc")(
    lambda libc, to, count, byte: libc.memory.fill(to, byte, count)
)
runtime([f"_ZN{_CLASS}13_S_copy_charsEPc{ends}" for ends in _RANGES], "v ppp")(
    lambda libc, to, first, last: libc.copy(to, first, libc.at(last, 0).offset - libc.at(first, 0).offset)
)
runtime(f"_ZNK{_CLASS}cvSt17basic_string_viewIcS2_EEv", "zp p")(
    lambda libc, this: (String(libc, this).size, String(libc, this).data)
)
# std::allocator<char> holds nothing.
runtime([f"_ZNSaIcE{form}Ev" for form in ("C1", "C2", "D1", "D2")], "v p")(lambda libc, this: None)
runtime("_ZNSaIcEC1ERKS_ _ZNSaIcEC2ERKS_", "v pp")(lambda libc, this, other: None)
