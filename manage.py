#!/usr/bin/env python
"""The `marginlab` command, from a checkout."""

from webapp.management.cli import main

if __name__ == "__main__":
    main()
