"""The API, the pages, and what answers an error."""

from django.urls import include, path

urlpatterns = [path("api/v1/", include("webapp.api.urls")), path("", include("frontend.urls"))]

handler400 = "frontend.views.errors.bad_request"
handler404 = "frontend.views.errors.not_found"
handler500 = "frontend.views.errors.server_error"
