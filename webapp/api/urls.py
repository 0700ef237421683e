"""The address of every call."""

from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from webapp.api import comparisons, datasets, predictions, runs, searches, solvers, streams

app_name = "api"
router = SimpleRouter()
router.register("solvers", solvers.Solvers, "solvers")
for resource in (
    datasets.Datasets,
    runs.Runs,
    comparisons.Comparisons,
    predictions.Predictions,
    searches.Searches,
    streams.Streams,
):
    router.register(resource.model.plural, resource, resource.model.plural)

urlpatterns = [path("schema/", SpectacularJSONAPIView.as_view(), name="schema"), *router.urls]
