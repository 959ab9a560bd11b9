"""What every other package builds on: checks, columns, the console, seeds and threads."""
