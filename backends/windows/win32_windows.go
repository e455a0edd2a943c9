package windows

import win "golang.org/x/sys/windows"

var (
	user32 = win.NewLazySystemDLL("user32.dll")
	gdi32  = win.NewLazySystemDLL("gdi32.dll")

	procCloseDesktop       = user32.NewProc("CloseDesktop")
	procGetCursorPos       = user32.NewProc("GetCursorPos")
	procGetDC              = user32.NewProc("GetDC")
	procGetDpiForSystem    = user32.NewProc("GetDpiForSystem")
	procGetObjectInfo      = user32.NewProc("GetUserObjectInformationW")
	procGetSystemMetrics   = user32.NewProc("GetSystemMetrics")
	procGetUpdateRect      = user32.NewProc("GetUpdateRect")
	procGetWindowLong      = user32.NewProc("GetWindowLongW")
	procGetWindowText      = user32.NewProc("GetWindowTextW")
	procMapVirtualKeyEx    = user32.NewProc("MapVirtualKeyExW")
	procOpenInputDesktop   = user32.NewProc("OpenInputDesktop")
	procRedrawWindow       = user32.NewProc("RedrawWindow")
	procReleaseDC          = user32.NewProc("ReleaseDC")
	procSendInput          = user32.NewProc("SendInput")
	procSendMessageTimeout = user32.NewProc("SendMessageTimeoutW")
	procSetDpiAwareness    = user32.NewProc("SetProcessDpiAwarenessContext")
	procVkKeyScanEx        = user32.NewProc("VkKeyScanExW")
	procWindowFromPoint    = user32.NewProc("WindowFromPoint")

	procBitBlt                 = gdi32.NewProc("BitBlt")
	procCreateCompatibleBitmap = gdi32.NewProc("CreateCompatibleBitmap")
	procCreateCompatibleDC     = gdi32.NewProc("CreateCompatibleDC")
	procDeleteDC               = gdi32.NewProc("DeleteDC")
	procDeleteObject           = gdi32.NewProc("DeleteObject")
	procGetDIBits              = gdi32.NewProc("GetDIBits")
	procSelectObject           = gdi32.NewProc("SelectObject")

	procCoCreateInstance = win.NewLazySystemDLL("ole32.dll").NewProc("CoCreateInstance")
	procSysFreeString    = win.NewLazySystemDLL("oleaut32.dll").NewProc("SysFreeString")
	procQuerySession     = win.NewLazySystemDLL("wtsapi32.dll").NewProc("WTSQuerySessionInformationW")
)

// call is for functions whose failure shows in their result. The directive keeps what the
// arguments point to in place, as it does for LazyProc.Call.
//
//go:uintptrescapes
func call(proc *win.LazyProc, args ...uintptr) uintptr {
	result, _, _ := proc.Call(args...)
	return result
}
