from pykeras3r._assess.reports.report import Report  # noqa: F401
