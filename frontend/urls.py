from django.contrib.auth.views import LoginView, LogoutView
from django.urls import URLPattern, path

from frontend.views import (
    accounts,
    admin,
    comparisons,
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
    urlpatterns += [path(f"{model.plural}/", items.listing, {"model": model}, name=model.plural)]
    urlpatterns += routes(model, owner={"edit/": items.edit, "delete/": items.delete})
for model in (Dataset, Run, Search, Prediction):
    urlpatterns += routes(model, owner={"cancel/": items.cancel}, anyone={"status/": items.status})
for model in (Run, Comparison, Stream):
    urlpatterns += routes(model, owner={"share/": items.share})

FIGURE = "figures/<slug:name>/"
urlpatterns += [
    *routes(
        Dataset,
        owner={"": datasets.page, "train/": datasets.train, "reread/": datasets.reread, "classes/": datasets.classes},
    ),
    *routes(
        Run,
        owner={
            "again/": runs.again,
            "try/": predictions.try_row,
            "predict/": predictions.create,
            "model.json": runs.model,
            "stream/": streams.from_run,
        },
        team={"report.html": runs.report},
        anyone={
            "": runs.page,
            FIGURE: runs.figure,
            "support-vectors/": runs.support_vectors,
            "support-vectors.csv": runs.support_vectors_csv,
        },
    ),
    *routes(Comparison, anyone={"": comparisons.page, "status/": comparisons.status, FIGURE: comparisons.figure}),
    *routes(Search, owner={"": searches.page, FIGURE: searches.figure}),
    *routes(Prediction, owner={"": predictions.page, "download/": predictions.download}),
    *routes(
        Stream,
        owner={"learn/": streams.learn, "model.json": streams.model},
        anyone={"": streams.page, "status/": streams.status, FIGURE: streams.figure},
    ),
]
