"""Find the groups in a pile of documents, name them, and show them in a report."""
