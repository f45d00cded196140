"""The number with which each of arith's combining operations changes nothing."""

from difftest.ir.dialect.types import Type, float_format, width_of


def neutral_bits(name: str, type_: Type) -> int:
    """Of each element. `name` lacks its dialect."""
    top = 1 << width_of(type_) - 1
    if not name.endswith("f"):
        return {"muli": 1, "andi": -1, "minui": -1, "minsi": top - 1, "maxsi": top}.get(name, 0)
    form = float_format(type_)
    others = {"addf": 0, "mulf": form.one, "minimumf": form.infinity, "maximumf": top | form.infinity}
    return others.get(name, form.nan)
