"""What a user can do, each with its permission and validation. Pages and the API both call these."""
