"""What only this repository needs. None of it is in the wheel."""
