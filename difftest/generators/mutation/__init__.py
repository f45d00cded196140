"""Cases that are users' own programs with a few edits: what `fuzz --from` runs."""
