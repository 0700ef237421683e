"""How a task becomes problems with one number as their target, and how their scores become its answers."""
