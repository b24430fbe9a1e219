"""Tables that format cells on demand, so that their cost does not depend on the row count."""
