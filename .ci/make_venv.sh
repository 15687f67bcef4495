#!/bin/sh
# Leaves .venv with a supported Python and pip. One that already works is kept.
set -eu

python=$1

fail() {
    echo "$*" >&2
    exit 1
}

supported() {
    "$1" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2>/dev/null
}

needs="flight-delays needs Python 3.11, 3.12 or 3.13"
no_pip="Python could not put pip in .venv. On Debian or Ubuntu, install python3-venv and try again."

if .venv/bin/python -c '' 2>/dev/null; then
    supported .venv/bin/python ||
        fail "$needs, and .venv has $(.venv/bin/python -V 2>&1). Run make clean and try again."
else
    supported "$python" ||
        fail "$needs, and $python is $("$python" -V 2>/dev/null || echo 'not one of them')." \
            "Name another, as in: make install PYTHON=python3.13"
    "$python" -m venv --clear .venv || fail "$no_pip"
fi
.venv/bin/python -c 'import pip' 2>/dev/null || .venv/bin/python -m ensurepip || fail "$no_pip"
