"""Running a submission: the walls around it, its kernel, and the caps on time and memory."""
