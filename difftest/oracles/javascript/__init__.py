"""What the JavaScript engines share: one harness, and the modules that it puts around a case."""
