"""The address of every page."""

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, path

from frontend.views import (
    accounts,
    admin,
    comparisons,
    cuts,
    datasets,
    home,
    items,
    predictions,
    reference,
    runs,
    searches,
    streams,
    system,
)
from frontend.views.viewer import routes
from webapp.models import Comparison, Dataset, Prediction, Run, Search, Stream
from webapp.services.permissions import Action

urlpatterns: list[URLPattern] = [
    path("", home.page, name="home"),
    path("samples/<slug:name>/", home.try_sample, name="sample"),
    path("upload/", datasets.upload, name="upload"),
    path("compare/", comparisons.create, name="compare"),
    path("streams/new/", streams.new, name="new-stream"),
    path("solvers/", reference.solvers, name="solvers"),
    path("solvers/fields/", reference.solver_fields, name="solver-fields"),
    path("api/", reference.api, name="api-docs"),
    path("sign-in/", LoginView.as_view(template_name="accounts/sign_in.html"), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("join/<slug:secret>/", accounts.join, name="join"),
    path("account/", accounts.page, name="account"),
    path("admin/", admin.page, name="admin"),
    path("healthz", system.health),
    path("vendor/plotly-<str:version>.js", system.plotly, name="plotly"),
]
for model in (Dataset, Run, Comparison, Search, Prediction, Stream):
    urlpatterns += [path(f"{model.plural}/", items.page, {"model": model}, name=model.plural)]
    urlpatterns += routes(model, {Action.EDIT: {"edit/": items.edit}, Action.DELETE: {"delete/": items.delete}})
for model in (Dataset, Run, Search, Prediction):
    urlpatterns += routes(model, {Action.VIEW: {"status/": items.status}, Action.CANCEL: {"cancel/": items.cancel}})
for model in (Run, Comparison, Stream):
    urlpatterns += routes(model, {Action.SHARE: {"share/": items.share}})

FIGURE = "figures/<slug:name>/"
urlpatterns += routes(
    Dataset,
    {
        Action.VIEW: {"": datasets.page, "classes/": datasets.classes, "split/": datasets.split},
        Action.TRAIN: {"train/": datasets.train},
        Action.EDIT: {"reread/": datasets.reread},
    },
)
urlpatterns += routes(
    Run,
    {
        Action.VIEW: {
            "": runs.page,
            FIGURE: runs.figure,
            "support-vectors/": runs.support_vectors,
            "support-vectors.csv": runs.support_vectors_csv,
            "curve.csv": runs.curve_csv,
            "cut/": cuts.outcome,
        },
        Action.EDIT: {"cut/save/": cuts.save},
        Action.READ_ROWS: {"why/": predictions.why},
        Action.INSPECT: {"report.html": runs.report},
        Action.TRAIN: {"again/": runs.again, "fix/": runs.fix, "seek/": runs.seek, "stream/": streams.from_run},
        Action.PREDICT: {"try/": predictions.try_row, "predict/": predictions.create},
        Action.DOWNLOAD: {"model.json": runs.model},
    },
)
urlpatterns += routes(
    Comparison, {Action.VIEW: {"": comparisons.page, "status/": comparisons.status, FIGURE: comparisons.figure}}
)
urlpatterns += routes(Search, {Action.VIEW: {"": searches.page, FIGURE: searches.figure}})
urlpatterns += routes(
    Prediction, {Action.VIEW: {"": predictions.page}, Action.DOWNLOAD: {"download/": predictions.download}}
)
urlpatterns += routes(
    Stream,
    {
        Action.VIEW: {"": streams.page, "status/": streams.status, FIGURE: streams.figure, "curve.csv": runs.curve_csv},
        Action.LEARN: {"learn/": streams.learn},
        Action.DOWNLOAD: {"model.json": streams.model},
    },
)
