# repldrive's hook for PowerShell, read after the user's own profiles.

$global:__repldrive = @{ Nonce = $env:REPLDRIVE_NONCE; IsDone = $false; IsInvalid = $false; Error = $null; Prompt = $null }
# The history variables go back to what repldrive set. Its start-up files for REPLs load the user's own.
foreach ($name in "$env:REPLDRIVE_HISTORY".Split(' ')) {
    $ours = [Environment]::GetEnvironmentVariable("REPLDRIVE_OURS_$name")
    $theirs = [Environment]::GetEnvironmentVariable($name)
    if ($null -eq $ours) { continue }
    if ($ours -ne $theirs) {
        if ($name -in 'PYTHONSTARTUP', 'PSQLRC', 'IRBRC') { Set-Item "Env:REPLDRIVE_USERS_$name" $theirs }
        [Environment]::SetEnvironmentVariable($name, $ours)
    }
    Remove-Item "Env:REPLDRIVE_OURS_$name"
}
foreach ($name in "$env:REPLDRIVE_PAGERS".Split(' ', [StringSplitOptions]::RemoveEmptyEntries)) {
    [Environment]::SetEnvironmentVariable($name, 'cat')
}
Remove-Item Env:REPLDRIVE_NONCE, Env:REPLDRIVE_PAGERS, Env:REPLDRIVE_HOOK, Env:REPLDRIVE_HISTORY -ErrorAction Ignore
Remove-Item Env:REPLDRIVE_ONLY_HISTORY, Variable:name, Variable:ours, Variable:theirs -ErrorAction Ignore

Import-Module PSReadLine
Set-PSReadLineOption -HistorySaveStyle SaveNothing
if (-not $__repldrive.Nonce) { return }

function global:__repldrive_mark($kind, $last) {
    [Console]::Write("$([char]27)]133;$kind;rd=$($__repldrive.Nonce)$last$([char]7)")
}

function global:__repldrive_done($succeeded, $last) {
    if ($__repldrive.IsDone) { return }
    $__repldrive.IsDone = $true
    # $LASTEXITCODE outlives its program, so it counts only when no cmdlet has failed since.
    $native = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
    $isNewError = $global:Error.Count -and -not [object]::ReferenceEquals($global:Error[0], $__repldrive.Error)
    $code = if ($__repldrive.IsInvalid) { 1 } elseif ($succeeded) { 0 } elseif ($native -and -not $isNewError) { $native } else { 1 }
    __repldrive_mark "D;$code" $last
}

$__repldrive.Wrapper = {
    $succeeded = $global:?
    __repldrive_done $succeeded ''
    if (-not $succeeded) { Write-Error '' -ErrorAction Ignore }  # the user's prompt may look at $?
    & $__repldrive.Prompt
}

$__repldrive.ReadLine = $function:PSConsoleHostReadLine
function global:PSConsoleHostReadLine {
    # Normally the prompt has done this. If the command replaced the prompt, that stands before the cursor.
    __repldrive_done $global:? ';skip=*'
    if ("$function:prompt" -ne "$($__repldrive.Wrapper)") {
        $__repldrive.Prompt = $function:prompt
        $function:global:prompt = $__repldrive.Wrapper
    }
    __repldrive_mark B ";cwd=$($PWD.ProviderPath -replace '\p{Cc}', '?')"
    $__repldrive.IsInvalid = $false
    $line = & $__repldrive.ReadLine
    $__repldrive.IsDone = $false
    $__repldrive.Error = if ($global:Error.Count) { $global:Error[0] }
    __repldrive_mark C ''
    $line
}

# PSReadLine has no bracketed paste. With these, a text of several lines, or with tabs, can be typed as one command.
Set-PSReadLineKeyHandler -Chord 'Ctrl+n' -Function AddLine
Set-PSReadLineKeyHandler -Chord 'Ctrl+t' -ScriptBlock { [Microsoft.PowerShell.PSConsoleReadLine]::Insert("`t") }
Set-PSReadLineKeyHandler -Chord 'Ctrl+u' -Function BackwardDeleteLine
Set-PSReadLineKeyHandler -Chord Enter -ScriptBlock {
    $ast = $tokens = $errors = $cursor = $null
    [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref]$ast, [ref]$tokens, [ref]$errors, [ref]$cursor)
    $__repldrive.IsInvalid = [bool]$errors  # a syntax error leaves $? as it was
    [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine()
    if ($errors | Where-Object IncompleteInput) { __repldrive_mark 'B;k=s' '' }
}
