$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
# Base64 keeps the console's code page away from the reply.
function Reply($value) {
    'orch:' + [Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes((ConvertTo-Json -Compress $value)))
}
function Fail($record) {
    $e = $record.Exception.GetBaseException()
    Reply @{ error = $e.Message; code = $e.HResult }
}
function Native($path) { $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($path) }
trap { Fail $_; exit 1 }
