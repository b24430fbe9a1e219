"""The pages of the By hand view and of the lab record. Each `build_*_page` function returns a Document."""
