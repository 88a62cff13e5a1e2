"""Who is running, what each mod has registered, and by which calls."""
