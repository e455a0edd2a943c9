#!/bin/sh
# Unpacks the win-64 conda-forge packages of python.lock into the folder $1.
set -eu

cat /etc/ssl/certs/ca-certificates.crt >>authorities.pem
export NODE_EXTRA_CA_CERTS="$PWD/authorities.pem" CURL_CA_BUNDLE="$PWD/authorities.pem"

npm ci --ignore-scripts --no-audit --no-fund
# shellcheck disable=SC2016 # the program is JavaScript
node -e '
  const files = require("fs").readFileSync("python.lock", "utf8").match(/\S+\.conda/g);
  const specs = files.map((file) => file.replace(/^(.+)-(.+)-(.+)\.conda$/, "$1 $2 $3"));
  require("@conda-org/rattler").simpleSolve(specs, ["conda-forge"], ["win-64", "noarch"], []).then((packages) => {
    for (const p of packages) if (files.includes(p.filename)) console.log(p.url);
  });
' >urls
xargs curl --fail --silent --show-error --location --retry 3 --remote-name-all <urls
sha256sum --check python.lock

mkdir "$1"
for package in *.conda; do
  unzip -p "$package" 'pkg-*.tar.zst' | tar --extract --zstd --directory "$1" --exclude '*.pdb'
done
