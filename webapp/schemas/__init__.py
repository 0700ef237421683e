"""The one declaration of each thing that a user can set. The API, the forms and the client follow from it."""
