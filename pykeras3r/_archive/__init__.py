"""The model file, as docs/model-file.md lays it out. Its reader trusts nothing that a file says."""
