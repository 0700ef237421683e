"""From a result to Plotly figures, as plain JSON. No Django."""
