"""xDSL: its passes, and its interpreter."""
