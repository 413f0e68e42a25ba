"""The methods of the course, one to a file."""
