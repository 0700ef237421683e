"""The Django project and its app."""
