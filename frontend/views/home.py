"""The home page, and its samples."""

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend.views.viewer import user_of
from frontend.views.waiting import wait_briefly
from webapp.models import Dataset, Run
from webapp.services import listing, samples


def page(request: HttpRequest) -> HttpResponse:
    """The drop zone, the samples, and the user's latest work."""
    user = user_of(request)
    context = {
        "samples": samples.SAMPLES,
        "datasets": listing.items(user, Dataset).defer("columns", "preview")[:6],
        "runs": listing.items(user, Run).annotate(dataset_name=F("dataset__name"))[:6],
    }
    return render(request, "home.html", context)


@require_POST
def try_sample(request: HttpRequest, name: str) -> HttpResponse:
    """Add a sample and train it. If reading is slow, its dataset's page opens with the settings filled in."""
    sample = samples.named(name)
    user = user_of(request)
    dataset = samples.add(user, sample)
    wait_briefly(dataset, 5)
    dataset.refresh_from_db()
    if not dataset.succeeded:
        return redirect(f"{dataset.get_absolute_url()}?sample={name}")
    started = samples.train(user, sample, dataset)
    if isinstance(started, Run):
        wait_briefly(started)
    return redirect(started)
