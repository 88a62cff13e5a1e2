"""A server for the Debug Adapter Protocol. It is imported only when a host is given `debug`."""
