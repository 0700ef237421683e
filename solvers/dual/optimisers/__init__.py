"""Ways to move a `Dual` to its optimum. Each takes any problem of the general form, whatever it stands for."""
