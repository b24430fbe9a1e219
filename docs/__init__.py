"""The manual, installed so that Help opens it offline."""
