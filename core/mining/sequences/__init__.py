"""The search for frequent sequential patterns."""
