"""Where uploads, tables and models are kept."""
