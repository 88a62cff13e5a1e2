"""Reading a file, folder, zip or installed package as a mod, and working out its id."""
