from dataclasses import replace

from difftest.model.limits import FUZZ_LIMITS
from difftest.routes.calls import with_calls
from difftest.routes.case_files import load_case
from difftest.routes.route import routes_for
from difftest.routes.transforms import parse_transform
from difftest.routes.trial import ReferenceRun

SHIFT = """(module (func (export "f") (param i32) (result i32) local.get 0 i32.const 1 i32.shr_s))
(invoke "f" (i32.const -8))"""
ADD = "define i32 @f(i32 %a) {\n  %r = add nsw i32 %a, 1\n  ret i32 %r\n}\n; run: @f(1)\n"


def tried(transform, text=SHIFT, suffix=".wast", **limits):
    transform = parse_transform(transform) if isinstance(transform, str) else transform
    case = with_calls(load_case(text.encode(), suffix))
    (route,) = routes_for(case.ir, (), (), [transform])
    return ReferenceRun(case, replace(FUZZ_LIMITS, **limits)).follow(route)


def conclusion(*args, **limits):
    verdict = tried(*args, **limits).verdict
    return verdict.difference.failure if verdict.difference else verdict.agreement
