# shellcheck shell=bash
# Sourced by the scripts: goes to the repository's root, and offers the steps that set up a fresh machine.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

has() { command -v "$1" >/dev/null; }

fail() {
  echo "$1" >&2
  exit 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Each argument is one package's three names: Debian's, Fedora's and Arch's.
install_packages() {
  local names
  named() { printf '%s\n' "${@:2}" | cut -d: -f"$1"; }
  if has apt-get; then
    mapfile -t names < <(named 1 "$@")
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${names[@]}" >/dev/null
  elif has dnf; then
    mapfile -t names < <(named 2 "$@")
    as_root dnf install -y -q "${names[@]}"
  elif has pacman; then
    mapfile -t names < <(named 3 "$@")
    as_root pacman -S --needed --noconfirm "${names[@]}"
  else
    fail "Install these, then run this again: $(named 1 "$@" | xargs)"
  fi
}

CHROMIUM_PACKAGES=(chromium:chromium:chromium fonts-liberation:liberation-fonts:ttf-liberation)

# Any browser that the product can manage.
need_browser() {
  if [ -n "${CHROME_PATH:-}" ] || [ "$(uname)" != Linux ]; then return; fi
  for name in google-chrome chromium chromium-browser microsoft-edge brave-browser; do
    if has $name; then return; fi
  done
  echo "Installing Chromium"
  install_packages "${CHROMIUM_PACKAGES[@]}"
}

# Chromium itself, since branded Chrome ignores --load-extension, and a screen for its window.
need_chromium_and_screen() {
  [ "$(uname)" = Linux ] || fail "The end-to-end tests and the benchmarks run on Linux. Elsewhere, run: cargo test"
  local missing=()
  [ -n "${CHROME_PATH:-}" ] || has chromium || has chromium-browser || missing+=("${CHROMIUM_PACKAGES[@]}")
  has Xvfb || missing+=(xvfb:xorg-x11-server-Xvfb:xorg-server-xvfb)
  has xauth || missing+=(xauth:xorg-x11-xauth:xorg-xauth)
  has xdotool || missing+=(xdotool:xdotool:xdotool)
  has unzip || missing+=(unzip:unzip:unzip)
  if [ ${#missing[@]} -gt 0 ]; then
    echo "Installing ${missing[*]%%:*}"
    install_packages "${missing[@]}"
  fi
  CHROME_PATH=${CHROME_PATH:-$(command -v chromium || command -v chromium-browser)}
  export CHROME_PATH
}

# Installs a folder's npm packages, unless they are as its manifest wants.
need_npm_packages() {
  if ! has npm || [ "$(node -p 'parseInt(process.versions.node)')" -lt 20 ]; then
    fail "Building needs Node.js 20 or later: https://nodejs.org"
  fi
  node scripts/lib/packages-installed.mjs "$1" || (cd "$1" && npm ci --ignore-scripts --loglevel=error)
}

# Builds with this Cargo profile and sets DEV_BROWSER_BIN, unless that names a binary already.
need_binary() {
  if [ -n "${DEV_BROWSER_BIN:-}" ]; then return; fi
  has cargo || fail "Building needs Rust: https://rustup.rs"
  cargo build --locked --profile "$1"
  DEV_BROWSER_BIN=$(cd "${CARGO_TARGET_DIR:-target}/${1/dev/debug}" && pwd)/dev-browser-mcp
  export DEV_BROWSER_BIN
}
