package windows

import (
	"context"
	"fmt"
	"image"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unsafe"

	win "golang.org/x/sys/windows"

	"orch/backends"
)

func windowAt(p image.Point) win.HWND {
	return win.HWND(call(procWindowFromPoint, uintptr(uint32(p.Y))<<32|uintptr(uint32(p.X))))
}

func pidOf(window win.HWND) (pid uint32) {
	_, _ = win.GetWindowThreadProcessId(window, &pid)
	return pid
}

func describe(window win.HWND) backends.Window {
	if window == 0 {
		return backends.Window{}
	}
	title := make([]uint16, 1024)
	call(procGetWindowText, uintptr(window), uintptr(unsafe.Pointer(&title[0])), uintptr(len(title)))
	return backends.Window{ID: fmt.Sprintf("%#x", uintptr(window)), Title: win.UTF16ToString(title), PID: int(pidOf(window))}
}

// catchUp gives a window time to read its input: its thread is told to paint only when none is left.
func catchUp(ctx context.Context, window win.HWND) {
	if window == 0 {
		return
	}
	const invalidate, noChildren, abortIfHung = 0x1, 0x40, 0x2
	call(procRedrawWindow, uintptr(window), uintptr(unsafe.Pointer(&win.Rect{Right: 1, Bottom: 1})), 0, invalidate|noChildren)
	await(ctx, 5*time.Second, func() bool {
		call(procSendMessageTimeout, uintptr(window), 0, 0, 0, abortIfHung, 50, 0)
		return uint32(call(procGetUpdateRect, uintptr(window), 0, 0)) == 0
	})
}

var (
	listing sync.Mutex
	listed  []win.HWND
	// A callback is never freed, so there is one.
	list = win.NewCallback(func(window win.HWND, _ uintptr) uintptr {
		listed = append(listed, window)
		return 1
	})
)

// appWindows are the top-level windows that a user would count.
func appWindows() ([]win.HWND, error) {
	listing.Lock()
	defer listing.Unlock()
	listed = nil
	if err := win.EnumWindows(list, nil); err != nil {
		return nil, fmt.Errorf("list windows: %w", err)
	}
	var windows []win.HWND
	for _, window := range listed {
		const exStyle, toolWindow = ^uintptr(19), 0x80 // GWL_EXSTYLE is -20
		if !win.IsWindowVisible(window) || call(procGetWindowLong, uintptr(window), exStyle)&toolWindow != 0 {
			continue
		}
		var cloaked uint32
		if _ = win.DwmGetWindowAttribute(window, win.DWMWA_CLOAKED, unsafe.Pointer(&cloaked), 4); cloaked == 0 {
			windows = append(windows, window)
		}
	}
	return windows, nil
}

// appOf names an application after its program file.
func appOf(window win.HWND) backends.App {
	app := backends.App{PID: int(pidOf(window))}
	process, err := win.OpenProcess(win.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(app.PID))
	if err != nil {
		return app
	}
	defer func() { _ = win.CloseHandle(process) }()
	path := make([]uint16, win.MAX_LONG_PATH)
	size := uint32(len(path))
	if win.QueryFullProcessImageName(process, 0, &path[0], &size) == nil {
		file := filepath.Base(win.UTF16ToString(path))
		app.Name = strings.TrimSuffix(file, filepath.Ext(file))
	}
	return app
}

// Apps lists the programs that have windows.
func (b *Backend) Apps(context.Context) ([]backends.App, error) {
	windows, err := appWindows()
	apps := make([]backends.App, len(windows))
	for i, window := range windows {
		apps[i] = appOf(window)
	}
	return backends.GroupApps(apps), err
}
