"""One module for each region of the main screen."""
