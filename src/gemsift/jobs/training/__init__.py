"""The stages of `train`."""
