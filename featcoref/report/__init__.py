"""Results for people to look at: a web page, and colours in a terminal."""
