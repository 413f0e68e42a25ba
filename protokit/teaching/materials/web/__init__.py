"""What turns the book into a site: light pages, live quizzes, and Python in the browser."""
