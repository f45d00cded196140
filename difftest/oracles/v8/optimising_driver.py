"""The driver under a second name, for a worker of its own: V8's flags hold for a whole process."""

import runpy
from pathlib import Path

run = runpy.run_path(str(Path(__file__).with_name("driver.py")))["run"]
