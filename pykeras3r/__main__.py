"""`python -m pykeras3r`."""

from pykeras3r._cli import main

raise SystemExit(main())
