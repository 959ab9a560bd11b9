#!/bin/sh
# Run R CMD check --as-cran, offline, on the built tarball. That runs the examples and the testthat tests.
# Fail on any error or warning, or if no test ran. Set RETICULATE_PYTHON to the project's Python.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/tools/build_r.sh" "$root/build/check"
cd "$root/build/check"

# With no repository to ask, the check uses no network.
echo "options(repos = c(CRAN = 'file://$PWD'))" >offline.R
mkdir -p src/contrib && : >src/contrib/PACKAGES
export R_PROFILE_USER="$PWD/offline.R" NOT_CRAN=true
export _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_FORCE_SUGGESTS_=false
export _R_CHECK_TESTS_NLINES_=0
R CMD check --as-cran --no-manual pykeras3r_*.tar.gz

if grep -E '^Status:.*(ERROR|WARNING)' pykeras3r.Rcheck/00check.log; then
  exit 1
fi
grep -E '\[ FAIL 0 .* PASS [1-9]' pykeras3r.Rcheck/tests/testthat.Rout || {
  echo "No R test ran." >&2
  exit 1
}
