"""What a language's runtime plugs into: handles, exposed members, checked calls and views."""
