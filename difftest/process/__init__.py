"""Child processes: engine workers, users' commands and installed releases."""
