from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend.views.viewer import linger, user_of
from webapp.models import Dataset, Run
from webapp.services import access, samples


def page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    context = {
        "samples": samples.SAMPLES,
        "datasets": access.listing(Dataset, user).defer("columns", "preview")[:6],
        "runs": access.listing(Run, user).annotate(dataset_name=F("dataset__name"))[:6],
    }
    return render(request, "home.html", context)


@require_POST
def try_sample(request: HttpRequest, name: str) -> HttpResponse:
    sample, user = samples.named(name), user_of(request)
    dataset = samples.add(user, sample)
    linger(dataset, 5)
    dataset.refresh_from_db()
    if not dataset.succeeded:
        return redirect(f"{dataset.get_absolute_url()}?sample={name}")
    if isinstance(started := samples.train(user, sample, dataset), Run):
        linger(started)
    return redirect(started)
