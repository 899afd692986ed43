"""Watches and steers a Chrome over DevTools, whichever driver the test uses."""
