"""The widgets that a notebook shows, apart from the labs."""
