"""Background jobs: work that runs in worker threads and reports to the main thread."""
