"""The one problem behind every SVM, its certificate, and the optimisers that solve it."""
