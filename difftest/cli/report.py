"""`difftest report`"""

from pathlib import Path
from typing import Annotated

import typer

from difftest.cli import options
from difftest.cli.campaign_view import conclude
from difftest.cli.destinations import check_campaign_folder
from difftest.findings.folder import CampaignFolder
from difftest.findings.merging import merge, read_campaigns
from difftest.findings.reports import write_reports


def report(
    paths: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Campaigns, or folders of them.")],
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="DIR", help="For the merged findings and the reports.")
    ] = Path("difftest-report"),
    as_json: options.JsonOption = False,
) -> None:
    """Merge campaigns into one, with each bug once. It is written as HTML, Markdown and JUnit XML."""
    sources = read_campaigns(paths)
    check_campaign_folder(out)
    with CampaignFolder(out) as merged:
        merge(sources, merged)
        write_reports(merged)
    conclude(merged, as_json)
