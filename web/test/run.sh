#!/usr/bin/env bash
# Installs the npm package outside the checkout, and tests it there. `make web-test` runs this.
set -euo pipefail
package=$(realpath "${1:?usage: run.sh PACKAGE.tgz [TEST...]}")
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT

cp -r web/test/. "$site"
cp examples/palette/{index.html,palette.js,palette.css,commands.json} docs/browser.md "$site"
.venv/bin/python -m web.test.expected "$site"
export PATH=$PWD/build/web/tools/bin:$PATH
cd "$site"
npm install --silent --no-package-lock --no-audit --no-fund --ignore-scripts "$package"
node --test --test-concurrency=1 --test-timeout=900000 --test-reporter=spec "${@:2}"
