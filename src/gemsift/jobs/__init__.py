"""One function a command, each a short list of named stages."""
