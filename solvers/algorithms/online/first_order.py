"""What the learners that keep only weights share."""

import numpy as np

from solvers.contract import OnlineSolver, State
from solvers.models import LinearModel


class FirstOrderSolver(OnlineSolver):
    """Its state is the weights, and its model is linear."""

    implies_constant = True

    def start(self, n_features: int) -> State:
        return {"weights": np.zeros(n_features)}

    def model(self, state: State) -> LinearModel:
        return self.linear_model(state["weights"])
