#!/bin/sh
# build_r.sh FOLDER: build the R package's tarball in FOLDER, and install it in FOLDER/library.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1/library"
cd "$1"
rm -rf source pykeras3r_*.tar.gz
mkdir source

# R CMD build copies all that it is given before it reads .Rbuildignore, and .venv is large.
for part in .Rbuildignore DESCRIPTION LICENSE NAMESPACE R man pykeras3r tests; do
  cp -R "$root/$part" source
done
R CMD build source
rm -rf source
R CMD INSTALL --library=library pykeras3r_*.tar.gz
