package windows

import (
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	win "golang.org/x/sys/windows"
)

// hresult is a COM failure.
type hresult uint32

func (h hresult) Error() string { return fmt.Sprintf("COM error %#08x", uint32(h)) }

func check(result uintptr) error {
	if int32(result) < 0 {
		return hresult(result)
	}
	return nil
}

// object is any COM object, in memory that is not Go's.
type object struct{ methods *[64]uintptr }

// invoke calls a method by its place in the interface's table.
//
//go:uintptrescapes
func (o *object) invoke(slot int, args ...uintptr) error {
	result, _, _ := syscall.SyscallN(o.methods[slot], append([]uintptr{uintptr(unsafe.Pointer(o))}, args...)...)
	return check(result)
}

// text calls a method that returns a BSTR.
func (o *object) text(slot int) (string, error) {
	var bstr *uint16
	if err := o.invoke(slot, uintptr(unsafe.Pointer(&bstr))); err != nil {
		return "", err
	}
	defer call(procSysFreeString, uintptr(unsafe.Pointer(bstr)))
	return win.UTF16PtrToString(bstr), nil
}

func (o *object) release() {
	const slot = 2
	if o != nil {
		_ = o.invoke(slot)
	}
}

// apartment parks a thread in the multithreaded apartment. While it is there, every thread that
// has joined no other belongs to that one too, so goroutines may move freely.
var apartment = sync.OnceValue(func() error {
	joined := make(chan error)
	go func() {
		runtime.LockOSThread()
		joined <- win.CoInitializeEx(0, win.COINIT_MULTITHREADED)
		select {}
	}()
	return <-joined
})

func create(class, iface *win.GUID) (*object, error) {
	if err := apartment(); err != nil {
		return nil, err
	}
	var o *object
	err := check(call(procCoCreateInstance, uintptr(unsafe.Pointer(class)), 0, win.CLSCTX_INPROC_SERVER,
		uintptr(unsafe.Pointer(iface)), uintptr(unsafe.Pointer(&o))))
	return o, err
}

func guid(text string) *win.GUID {
	id, err := win.GUIDFromString("{" + text + "}")
	if err != nil {
		panic(err)
	}
	return &id
}
