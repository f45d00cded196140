"""`difftest oracles`"""

from typing import Annotated, Any

import typer

from difftest.cli import options
from difftest.cli.output import console, print_json
from difftest.model.errors import UsageError
from difftest.oracles.registry import (
    COMMAND_HINT,
    COMMAND_NAME,
    COMMAND_SUMMARY,
    names_a_function,
    oracle_names,
)
from difftest.routes.specs import OracleSpec

_COMMAND_RECORD = {
    "name": COMMAND_NAME,
    "ir": "wasm or llvm",
    "summary": COMMAND_SUMMARY,
    "unavailable": COMMAND_HINT,
}


def oracles(
    specs: Annotated[list[str] | None, typer.Argument(metavar="[SPEC...]", help="[default: all]")] = None,
    as_json: options.JsonOption = False,
    targets: Annotated[
        str | None,
        typer.Option(
            "--packages-for",
            metavar="TARGETS",
            help="Only print the Debian packages that these LLVM targets still need in order to run.",
        ),
    ] = None,
) -> None:
    """List the oracles, with their versions, options and features."""
    if targets is not None:
        from difftest.oracles.backends.toolchain import packages_for  # it loads the LLVM IR

        print(*packages_for(targets.replace(",", " ").split()))
        return
    chosen = [OracleSpec.named(text) for text in specs] if specs else map(_listed, oracle_names())
    records = [_record(spec) for spec in chosen] + ([] if specs else [_COMMAND_RECORD])
    if as_json:
        print_json({"oracles": records})
        return
    screen = console()
    for record in records:
        screen.print(f"{record['name']} {record.get('version', '')}".strip(), style="bold", end="")
        screen.print(f" ({record['ir']}): {record['summary']}")
        if "unavailable" in record:
            screen.print(f"  {record['unavailable']}\n", style="yellow")
            continue
        for name, option in record["options"].items():
            screen.print(f"  {name}={'|'.join(option['values'])}: {option['help']}")
        screen.print(f"  features: {', '.join(record['features'])}\n")
    screen.print("An option's first value is its default.")


def _listed(name: str) -> OracleSpec:
    """An engine that is not installed is listed too."""
    return OracleSpec.named(name) if names_a_function(name) else OracleSpec(name)


def _record(spec: OracleSpec) -> dict[str, Any]:
    oracle = spec.oracle
    record = {"name": oracle.name, "ir": oracle.ir, "summary": oracle.summary}
    try:
        return record | {
            "version": oracle.version,
            "options": {it.name: {"values": list(it.values), "help": it.help} for it in oracle.options},
            "features": sorted(spec.features),
        }
    except UsageError as error:
        return record | {"unavailable": str(error)}
