"""What a campaign finds: the record of a bug, its identity, the folders that store it, and the reports."""
