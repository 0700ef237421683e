"""The machinery under the compiled loops: caching, vector registers and threads."""
