"""How small and how quickly real findings are reduced: python benchmarks/reduction.py [PER_RELEASE]

It takes the first divergences on each of some old releases, duplicates included, and reduces every one.
"""

import itertools
import math
import statistics
import sys
from collections.abc import Iterator

from difftest.campaign.examination import examine
from difftest.campaign.settings import Settings
from difftest.campaign.tasks import try_cases
from difftest.findings.finding import Finding
from difftest.routes.specs import OracleSpec

RELEASES = ["wasmtime@19.0.0", "wasmtime@30.0.0", "wasmtime@38.0.0", "llvmlite@0.43.0", "xdsl@0.70.0"]


def suspects(spec: OracleSpec) -> Iterator[Finding]:
    settings = Settings(seed=1, irs=(spec.oracle.ir,), oracles=(spec,))
    for index in itertools.count():
        yield from try_cases(settings, [index], (), math.inf).findings[:1]


def main(per_release: int = 10) -> None:
    rows = []
    for spec in map(OracleSpec.parse, RELEASES):
        spec.oracle.prepare()
        for suspect in itertools.islice(suspects(spec), per_release):
            report = examine(suspect, Settings(seed=0), {}, math.inf)
            (finding,) = report.findings
            rows.append((suspect.instructions, finding.instructions, report.tally.cpu_seconds))
            print(spec, finding.id, "{} to {} instructions in {:.1f}s".format(*rows[-1]), flush=True)
    medians = map(statistics.median, zip(*rows, strict=True))
    print("median of {}: {:g} to {:g} instructions in {:.1f} CPU-seconds".format(len(rows), *medians))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
