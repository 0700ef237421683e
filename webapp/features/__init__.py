"""From the columns of a table to a matrix. Each type of feature has one file, and a place in `encoder.AnyFeature`."""
