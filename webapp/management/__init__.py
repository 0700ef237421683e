"""The `marginlab` command."""
