#!/usr/bin/env bash
# What the WinRM tests need: an independent client to check their server, and PowerShell.
# Wine comes from the image of the wine surface.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install python3-winrm
conda_env pwsh powershell=7.6
