"""Use a Marginlab server from a notebook."""

from marginlab_client.client import Client
from marginlab_client.connection import MarginlabError
from marginlab_client.dataset import Dataset
from marginlab_client.resource import ScoreWarning
from marginlab_client.results import Comparison, Prediction, Run, Search
from marginlab_client.stream import Stream

__all__ = ["Client", "Comparison", "Dataset", "MarginlabError", "Prediction", "Run", "ScoreWarning", "Search", "Stream"]
