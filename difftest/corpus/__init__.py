"""The regression corpus: its files, replaying them, and finding the release that changed one."""
