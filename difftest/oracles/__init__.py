"""Things that run a case. An oracle reports and never judges."""
