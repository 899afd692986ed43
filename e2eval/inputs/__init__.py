"""One reader for each format of file that users give."""
