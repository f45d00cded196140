"""Values as text, in the notation of `run:` lines."""

from difftest.ir.numerics import lanes
from difftest.ir.numerics.decimals import format_decimal, parse_decimal
from difftest.ir.numerics.floats import format_of
from difftest.ir.numerics.integers import fits_signed, fits_unsigned, ones, signed, wrap
from difftest.model.values import Kind, Open, Shape, Value

_NAMED = {"true": 1, "false": 0, "null": 0}
_ANY_VALUE = "?"
_POISON = "poison"


def parse_value(text: str, shape: Shape) -> Value:
    """Raises ValueError. A lane that is written `?` or `poison` is open."""
    if shape.lanes is None:
        items = [text]
    else:
        items = text[1:-1].split(",")
        if not (text.startswith("<") and text.endswith(">")) or len(items) != shape.lanes:
            raise ValueError(f"expected a vector of {shape.lanes} lanes, such as <1, 2>, but found {text!r}")
    items = [item.strip() for item in items]
    width = shape.lane_bits
    bits = lanes.join(
        (0 if item in (_ANY_VALUE, _POISON) else _parse_lane(item, shape) for item in items), width
    )
    mask = lanes.join((-(item in (_ANY_VALUE, _POISON)) for item in items), width)
    return Open(bits, mask, lanes.join((-(item == _POISON) for item in items), width)) if mask else bits


def _parse_lane(text: str, shape: Shape) -> int:
    width = shape.lane_bits
    is_hex = text.lower().lstrip("+-").startswith("0x")
    if shape.is_float and not is_hex:
        return parse_decimal(text, format_of(shape))
    try:
        number = _NAMED[text] if text in _NAMED else int(text, 16 if is_hex else 10)
    except ValueError:
        raise ValueError(f"{text!r} is not an integer") from None
    if not (fits_unsigned(number, width) or (not shape.is_float and fits_signed(number, width))):
        raise ValueError(f"{text} does not fit in {width} bits")
    return wrap(number, width)


def format_value(value: Value, shape: Shape) -> str:
    if isinstance(value, int):
        value = Open(value, 0)
    parts = (
        lanes.split(part, shape.lane_bits, shape.lanes or 1)
        for part in (value.bits, value.mask, value.poison)
    )
    items = [
        _POISON if poison else _ANY_VALUE if mask else _format_lane(bits, shape)
        for bits, mask, poison in zip(*parts, strict=True)
    ]
    return items[0] if shape.lanes is None else f"<{', '.join(items)}>"


def _format_lane(bits: int, shape: Shape) -> str:
    width = shape.lane_bits
    if shape.is_float:
        form = format_of(shape)
        if form.is_finite(bits) and form.is_canonical(bits):
            return format_decimal(bits, form)
        if form.is_infinite(bits):
            return "inf" if bits == form.infinity else "-inf"
    elif shape.kind is Kind.INT and min(bits, ones(width) - bits) < 1 << 32:
        return str(signed(bits, width) if width > 1 else bits)
    elif shape.kind in (Kind.ADDRESS, Kind.REFERENCE) and not bits:
        return "null"
    return f"0x{bits:0{(width + 3) // 4}x}"


def bits_of_number(shape: Shape, number: int) -> int:
    """With that whole number in every lane."""
    lane = format_of(shape.lane).from_integer(number) if shape.is_float else number
    return lanes.splat(lane, shape.lane_bits, shape.lanes or 1)
