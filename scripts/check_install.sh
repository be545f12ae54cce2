#!/usr/bin/env bash
# Installs gemsift outside the checkout, in the default Python and with no extras, from a wheel and then from
# the last commit's git URL, and runs its commands each time.
# They get no network where the system lets a process give it up.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
place=$(mktemp -d)
trap 'rm -rf "$place"' EXIT
cd "$place"

offline=()
if unshare --net --map-root-user true 2>/dev/null; then
  offline=(unshare --net --map-root-user)
else
  echo "This system has no network namespaces, so the commands keep their network." >&2
fi
gemsift() { ${offline[@]+"${offline[@]}"} venv/bin/gemsift "$@" >/dev/null; }
pip() { venv/bin/python -m pip --quiet --disable-pip-version-check "$@"; }

python3 -m venv venv
cp "$checkout/examples/feedback.csv" .
pip wheel --no-deps --wheel-dir dist "$checkout"
pip install --no-compile dist/*.whl
gemsift cluster feedback.csv -o from-wheel --xlsx
gemsift train feedback.csv --label plan -o plans.gemsift
gemsift index feedback.csv -o feedback.index
gemsift search feedback.index "late delivery"

pip install --no-deps --force-reinstall "git+file://$checkout"
gemsift cluster feedback.csv -o from-git
test -s from-wheel/report.html && test -s from-git/report.html
echo "gemsift runs from its wheel and from git."
