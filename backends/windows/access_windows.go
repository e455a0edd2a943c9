package windows

import (
	"strings"
	"unsafe"

	win "golang.org/x/sys/windows"

	"orch/backends"
)

// reachable refuses where SendInput or a capture would succeed and have no effect.
func reachable() error {
	const readObjects, uoiName = 0x1, 2
	var name [64]uint16
	if desktop := call(procOpenInputDesktop, 0, 0, readObjects); desktop != 0 {
		call(procGetObjectInfo, desktop, uoiName, uintptr(unsafe.Pointer(&name)), unsafe.Sizeof(name), 0)
		call(procCloseDesktop, desktop)
	}
	if name[0] == 0 || strings.EqualFold(win.UTF16ToString(name[:]), "Winlogon") || strings.EqualFold(win.UTF16ToString(name[:]), "Screen-saver") {
		return backends.Errorf(backends.NoSession,
			"no desktop takes input: this is a service or remote shell, or the screen shows a logon, consent prompt or screen saver")
	}
	// The start of WTSINFOEXW.
	var info *struct{ level, _, id, state, flags uint32 }
	var size uint32
	const currentSession, sessionInfoEx, stateLock = 0xffffffff, 25, 0
	if uint32(call(procQuerySession, 0, currentSession, sessionInfoEx, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)))) == 0 {
		return nil
	}
	defer win.WTSFreeMemory(uintptr(unsafe.Pointer(info)))
	if uintptr(size) >= unsafe.Sizeof(*info) && (info.state != win.WTSActive || info.flags == stateLock) {
		return backends.Errorf(backends.NoSession, "the Windows session is locked or disconnected")
	}
	return nil
}

// admits also refuses a window of a more privileged process, since Windows drops input to it without a word.
func admits(window win.HWND) error {
	if err := reachable(); err != nil {
		return err
	}
	if integrity(pidOf(window)) > integrity(win.GetCurrentProcessId()) {
		return backends.Errorf(backends.PermissionsDenied,
			"the window belongs to a process with more privileges, such as one run as administrator; start this server with the same")
	}
	return nil
}

// integrity is a process's mandatory level, or 0 if it cannot be read.
func integrity(pid uint32) uint32 {
	process, err := win.OpenProcess(win.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return 0
	}
	defer func() { _ = win.CloseHandle(process) }()
	var token win.Token
	if win.OpenProcessToken(process, win.TOKEN_QUERY, &token) != nil {
		return 0
	}
	defer func() { _ = token.Close() }()
	var label struct {
		win.Tokenmandatorylabel
		_ [68]byte // SECURITY_MAX_SID_SIZE
	}
	var size uint32
	if win.GetTokenInformation(token, win.TokenIntegrityLevel, (*byte)(unsafe.Pointer(&label)), uint32(unsafe.Sizeof(label)), &size) != nil {
		return 0
	}
	// A level's SID is eight bytes of header and one subauthority.
	return (*[3]uint32)(unsafe.Pointer(label.Label.Sid))[2]
}
