"""What each student has earned: attempts, marks, deadlines, and the reports made from them."""
