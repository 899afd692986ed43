"""There is one reader for each format of file that users give."""
