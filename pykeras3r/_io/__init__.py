"""Readers and writers: tables, lines, folders and corpora."""
