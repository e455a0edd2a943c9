package windows

import (
	"context"
	"errors"
	"fmt"
	"image"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	win "golang.org/x/sys/windows"

	"orch/backends"
)

// Places in the method tables of uiautomationclient.h.
const (
	automationElementFromHandle = 6
	automationTrueCondition     = 21

	elementFindAll     = 6
	elementPatternAs   = 14
	elementControlType = 21
	elementName        = 23
	elementBounds      = 43

	arrayLength = 3
	arrayAt     = 4

	patternAct = 3 // Invoke, Toggle, Select or Expand
)

// presses are the patterns that do what a click would, by id and interface, the most direct first.
var presses = []struct {
	id    uintptr
	iface string
}{
	{10000, "fb377fbe-8ea6-46d5-9c73-6499642d3059"}, // Invoke
	{10015, "94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70"}, // Toggle
	{10010, "a8efa66a-0fda-421a-9194-38021f3578ea"}, // SelectionItem
	{10005, "619be086-1f4e-4ee4-bafa-210128738730"}, // ExpandCollapse
}

// roles are the control types, whose ids count from firstRole.
var roles = strings.Split("button,calendar,check box,combo box,edit,hyperlink,image,list item,list,menu,menu bar,"+
	"menu item,progress bar,radio button,scroll bar,slider,spinner,status bar,tab,tab item,text,tool bar,tool tip,"+
	"tree,tree item,custom,group,thumb,data grid,data item,document,split button,window,pane,header,header item,"+
	"table,title bar,separator,semantic zoom,app bar", ",")

const firstRole = 50000

const (
	notImplemented      hresult = 0x80004001
	elementNotEnabled   hresult = 0x80040200
	elementNotAvailable hresult = 0x80040201
)

// gone are the ways in which a destroyed element answers: itself, or through a proxy whose object
// (CO_E_OBJNOTCONNECTED, RPC_E_DISCONNECTED) or process (RPC_S_SERVER_UNAVAILABLE) has ended.
var gone = []hresult{elementNotAvailable, 0x800401fd, 0x80010108, 0x800706ba}

func isGone(err error) bool {
	h, ok := errors.AsType[hresult](err)
	return ok && slices.Contains(gone, h)
}

type automation struct{ client, always *object }

func openAutomation() (*automation, error) {
	client, err := create(guid("ff48dba4-60ef-4201-aa87-54103eef594e"), guid("30cbe57d-d9d0-452a-ab13-7ac5ac4825ee"))
	a := &automation{client: client}
	if err == nil {
		err = client.invoke(automationTrueCondition, uintptr(unsafe.Pointer(&a.always)))
	}
	if err != nil {
		return nil, backends.Errorf(backends.Unsupported, "UI Automation does not start: %v", err)
	}
	return a, nil
}

// Elements walks the application's windows level by level, so that a huge tree costs no more than limit.
func (b *Backend) Elements(ctx context.Context, ref backends.AppRef, limit int) ([]backends.Element, bool, error) {
	windows, err := appWindows()
	if err != nil {
		return nil, false, err
	}
	windows = slices.DeleteFunc(windows, func(window win.HWND) bool {
		if ref.PID != 0 {
			return int(pidOf(window)) != ref.PID
		}
		return !strings.EqualFold(appOf(window).Name, ref.Name)
	})
	if len(windows) == 0 {
		return nil, false, backends.Errorf(backends.AppNotFound, "no such application has a window; list_apps names those that do")
	}
	if b.uia == nil {
		if b.uia, err = openAutomation(); err != nil {
			return nil, false, err
		}
	}
	w := &walk{backend: b, limit: limit}
	for _, window := range windows {
		var root *object
		err := b.uia.client.invoke(automationElementFromHandle, uintptr(window), uintptr(unsafe.Pointer(&root)))
		if err == nil && root != nil {
			err = w.visit(ctx, root)
		}
		if err != nil && !isGone(err) {
			return nil, false, fmt.Errorf("read the accessibility tree: %w", err)
		}
	}
	return w.found, w.truncated, nil
}

type walk struct {
	backend   *Backend
	limit     int
	found     []backends.Element
	truncated bool
}

// visit takes over the reference to element.
func (w *walk) visit(ctx context.Context, element *object) error {
	c := &control{backend: w.backend, element: element}
	runtime.AddCleanup(c, (*object).release, element)
	defer runtime.KeepAlive(c)
	if w.truncated = len(w.found) == w.limit; w.truncated || ctx.Err() != nil {
		return ctx.Err()
	}
	label, err := element.text(elementName)
	if err != nil {
		return err
	}
	var kind int32
	_ = element.invoke(elementControlType, uintptr(unsafe.Pointer(&kind)))
	role := "unknown"
	if i := int(kind) - firstRole; 0 <= i && i < len(roles) {
		role = roles[i]
	}
	w.found = append(w.found, backends.Element{Role: role, Label: label, Control: c})

	const scopeChildren = 2
	var children *object
	err = element.invoke(elementFindAll, scopeChildren, uintptr(unsafe.Pointer(w.backend.uia.always)), uintptr(unsafe.Pointer(&children)))
	if err != nil || children == nil {
		return err
	}
	defer children.release()
	var count int32
	if err := children.invoke(arrayLength, uintptr(unsafe.Pointer(&count))); err != nil {
		return err
	}
	for i := uintptr(0); i < uintptr(count) && !w.truncated; i++ {
		var child *object
		err := children.invoke(arrayAt, i, uintptr(unsafe.Pointer(&child)))
		if err == nil && child != nil {
			err = w.visit(ctx, child)
		}
		if err != nil && !isGone(err) {
			return err
		}
	}
	return nil
}

// control holds its element until no state lists it any more.
type control struct {
	backend *Backend
	element *object
}

func (c *control) Bounds(context.Context) (backends.Rect, error) {
	defer runtime.KeepAlive(c)
	var r win.Rect
	if err := c.element.invoke(elementBounds, uintptr(unsafe.Pointer(&r))); err != nil {
		return backends.Rect{}, unread(err)
	}
	at := c.backend.points(image.Pt(int(r.Left), int(r.Top)))
	return backends.Rect{X: at.X, Y: at.Y, W: float64(r.Right-r.Left) / c.backend.scale, H: float64(r.Bottom-r.Top) / c.backend.scale}, nil
}

func (c *control) Press(ctx context.Context) error {
	defer runtime.KeepAlive(c)
	if err := reachable(); err != nil {
		return err
	}
	// Asked for a pattern, a destroyed element may only say that it has none.
	if _, err := c.Bounds(ctx); err != nil {
		return err
	}
	for _, press := range presses {
		var pattern *object
		err := c.element.invoke(elementPatternAs, press.id, uintptr(unsafe.Pointer(guid(press.iface))), uintptr(unsafe.Pointer(&pattern)))
		if isGone(err) {
			return unread(err)
		} else if err != nil || pattern == nil {
			continue
		}
		err = pattern.invoke(patternAct)
		pattern.release()
		switch {
		case errors.Is(err, elementNotEnabled), errors.Is(err, notImplemented):
			return backends.Errorf(backends.Unsupported, "the element is disabled or takes no press")
		case errors.Is(err, elementNotAvailable):
			return unread(err)
		}
		return err
	}
	return backends.Errorf(backends.Unsupported, "the element has no accessibility press")
}

// unread explains a failure that came before any action.
func unread(err error) error {
	if isGone(err) {
		return backends.Errorf(backends.ElementStale, "the element is gone; call get_app_state again")
	}
	return backends.Errorf(backends.BackendFailed, "the element cannot be read: %v", err)
}
