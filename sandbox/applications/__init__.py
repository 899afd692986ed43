"""Lists, hashes and copies the files of an application."""
