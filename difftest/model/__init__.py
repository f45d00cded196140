"""The words that every layer shares: values, cases, outcomes, limits and errors."""
