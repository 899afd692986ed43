"""Works out what the user's project is, and how it runs on this machine."""
