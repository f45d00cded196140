"""The three IRs and what they share. One IR never imports another."""
