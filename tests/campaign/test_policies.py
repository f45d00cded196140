"""The cases and options that a campaign plans for each kind of oracle."""

import pytest

from difftest.campaign.plan import Plan
from difftest.campaign.settings import Settings
from difftest.ir.language import language
from difftest.oracles.engine import Engine
from difftest.oracles.oracle import Option
from difftest.routes.specs import OracleSpec


def jobs(oracle, count=12, **settings):
    spec = OracleSpec.parse(oracle) if isinstance(oracle, str) else OracleSpec.of(oracle)
    plan = Plan(Settings(seed=1, irs=(spec.oracle.ir,), oracles=(spec,), **settings))
    return [plan.case_at(index) for index in range(count)]


def options_of(job):
    for route in job.routes:
        route.spec.check()
    return [route.spec.options for route in job.routes]


def operators_of(job):
    return language(job.case.ir).count_operators(job.case.program)


class NewEngine(Engine):
    name, ir, version = "new", "llvm", "1"
    options = (Option("tier", "", ("fast", "slow", "broken")),)
    request = None

    def features(self, options):
        return frozenset()

    def conflict(self, options):
        return "it is broken" if options["tier"] == "broken" else None


def test_an_engine_with_no_policy_of_its_own_gets_every_option_that_works():
    assert {it["tier"] for job in jobs(NewEngine()) for it in options_of(job)} == {"fast", "slow"}


@pytest.mark.parametrize("release", ["", "@6.0.0", "@30.0.0"])
def test_each_case_meets_cranelifts_optimiser_and_another_compiler(release):
    for job in jobs(f"wasmtime{release}", 4, features=frozenset()):
        compilers = {(it["backend"], it["opt"]) for it in options_of(job)}
        assert compilers > {("cranelift", "speed")}


def test_each_case_meets_llvms_passes_and_straight_code_the_dag_combiner():
    for job in jobs("llvmlite"):
        ways = [it for it in options_of(job) if it["codegen"] != "none"]
        assert any(way["opt"] in ("1", "2", "3") for way in ways)
        if not operators_of(job)["phi"]:
            assert any(way["opt"] in ("none", "0") and way["codegen"] != "0" for way in ways)
            assert len({way["cpu"] for way in ways}) == 1


@pytest.mark.slow
def test_only_the_engine_with_a_quirk_is_spared_it():
    def mixtures(quirks):
        engine = NewEngine()
        engine.ir, engine.quirks, engine.features = "wasm", quirks, lambda _: language("wasm").features
        features = frozenset({"exceptions", "legacy_exceptions"})
        planned = (operators_of(job) for job in jobs(engine, 1000, features=features))
        return sum(bool(counts["try"] and counts["try_table"]) for counts in planned)

    assert mixtures(frozenset()) > mixtures(OracleSpec("v8").oracle.quirks) == 0


class TestXdsl:
    @pytest.fixture(autouse=True)
    def installed(self):
        pytest.importorskip("xdsl")

    def test_passes_vary_and_further_ones_have_something_to_work_on(self):
        planned = jobs("xdsl", 30)
        assert len({it["passes"] for job in planned for it in options_of(job)}) > 10
        for job in planned:
            further = {it["passes"] for it in options_of(job)[1:]}
            assert "licm" not in further or operators_of(job)["scf.for"]

    def test_cases_keep_to_what_its_interpreter_has(self):
        spec = OracleSpec.parse("xdsl:passes=none")
        used = {name for job in jobs(str(spec), 5) for name in operators_of(job)}
        lacking = spec.oracle.lacking_operators(spec.options)
        assert lacking
        assert used & lacking <= {"arith.remui"}  # the generator cannot do without it

    def test_a_pass_on_loops_mostly_gets_small_cases_with_loops(self):
        counts = [operators_of(job) for job in jobs("xdsl:passes=licm", 40)]
        assert sum("scf.for" in each for each in counts) > len(counts) / 2
        assert sum(each.total() for each in counts) < 100 * len(counts)
