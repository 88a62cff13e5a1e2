"""Services, scripts and their history."""
