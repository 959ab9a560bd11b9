#!/bin/sh
# Print the bin folder of an R that has the packages of environment.yml, installing them if need be.
# All other output goes to standard error.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/.renv

is_ready() {
  [ -x "$1/Rscript" ] && "$1/Rscript" "$root/tools/r_packages.R" "$root/environment.yml" "${2:-}" >&2
}

on_path=$(dirname "$(command -v Rscript || echo /none/Rscript)")
if is_ready "$environment/bin"; then
  echo "$environment/bin"
elif [ "$on_path" != "$environment/bin" ] && is_ready "$on_path" --install; then
  echo "$on_path"
elif conda=$(command -v micromamba || command -v mamba || command -v conda); then
  [ -d "$environment/conda-meta" ] && action=update || action=create
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$conda" env "$action" --quiet --prefix "$environment" --file "$root/environment.yml" >&2
  is_ready "$environment/bin"
  echo "$environment/bin"
else
  echo "No usable R was found. Install R 4.3 or newer (https://cran.r-project.org), or micromamba" \
    "(https://mamba.readthedocs.io), and run this again." >&2
  exit 1
fi
