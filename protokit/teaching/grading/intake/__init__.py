"""What was handed in, and by whom: files, names, the class list, and the answers in a notebook."""
