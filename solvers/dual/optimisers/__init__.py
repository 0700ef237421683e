"""Ways to move a `Dual` to its optimum. None knows which task its problem stands for."""
