"""Online logistic regression with AdaGrad steps."""

import numpy as np

from solvers import Array, LinearModel, OnlineSolver, State, parameter


class Logistic(OnlineSolver):
    """Follows the gradient of the logistic loss, with a step that shrinks for each feature as it is learned.
    Choose it when scores should read as log-odds.
    """

    name = "logistic"
    title = "Online logistic regression"

    rate: float = parameter(0.5, "The size of the first steps.", gt=0, le=100, search=[0.1, 0.5, 2.5])

    def start(self, n_features: int) -> State:
        return {"weights": np.zeros(n_features), "squares": np.full(n_features, 1e-8)}

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        w = state["weights"]
        squares = state["squares"]
        scores = np.empty(len(y))
        for i, row in enumerate(X):
            scores[i] = w @ row
            doubt = (1 - np.tanh(y[i] * scores[i] / 2)) / 2
            gradient = sample_weight[i] * y[i] * doubt * row
            squares += gradient**2
            w += self.rate * gradient / np.sqrt(squares)
        return scores, len(y)

    def model(self, state: State) -> LinearModel:
        return self.linear_model(state["weights"])
