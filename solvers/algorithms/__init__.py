"""The built-in solvers, one file each. They are plugins like any other."""
