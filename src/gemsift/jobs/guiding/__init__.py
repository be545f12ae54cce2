"""The stages of `cluster` that follow a guide."""
