#!/usr/bin/env python
from webapp.management.cli import main

if __name__ == "__main__":
    main()
