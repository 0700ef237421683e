"""The names of the server's settings. Generated from its declarations by `make generate`."""

TRAINING = {
    "target",
    "features",
    "classes",
    "positive_class",
    "test_fraction",
    "test_dataset",
    "split",
    "split_by",
    "group_copies",
    "metric",
    "scaling",
    "class_weight",
    "shuffle",
    "seed",
    "time_limit",
    "orders",
    "grid",
    "widen",
    "folds",
    "name",
}
STREAM = {
    "target",
    "classes",
    "positive_class",
    "scaling",
    "name",
    "features",
}
