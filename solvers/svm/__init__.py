"""Four routes to one optimum: the SVM dual with an unpenalised bias.

The code works with `beta = alpha * y`, which lies between `low` and `high` and sums to 0, and with
`residual = y - K beta`, the gradient of the dual objective in beta.
"""
