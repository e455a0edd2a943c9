//go:build linux

package sway

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"orch/drivers/x11"
)

// Flush returns once the window's program has read all input that sway accepted before the call.
//
// sway writes to all of its Wayland clients before it waits for more requests, so after the
// exchanges that find the window the input is in the program's socket, or in XWayland's.
func (d *Driver) Flush(ctx context.Context, id string) error {
	if err := d.ask(ctx, getVersion, "", new(any)); err != nil {
		return err
	}
	v, err := d.view(ctx, id)
	if err != nil {
		return err
	}
	if v.XWindow == 0 {
		if err := d.awaitReading(ctx, v.PID); err != nil {
			return err
		}
		return d.awaitReaders(ctx, v.PID)
	}
	conn, err := d.x(ctx)
	if err != nil {
		return err
	}
	// XWayland reads from sway no later than it reads the first ping, and passes that on before the second.
	if err := conn.Ping(ctx, v.xID()); err != nil {
		return err
	}
	return conn.Ping(ctx, v.xID())
}

// Settle goes through sway twice. XWayland talks to it on two sockets, which it reads in no set order.
func (d *Driver) Settle(ctx context.Context) error {
	conn, err := d.x(ctx)
	if err == nil {
		err = conn.ThroughManager(ctx)
	}
	if err != nil {
		return err
	}
	return conn.ThroughManager(ctx)
}

// x joins XWayland as a shared display, since its keymap and pointer belong to sway.
func (d *Driver) x(ctx context.Context) (conn *x11.Driver, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.xwayland == nil {
		d.xwayland, err = x11.Join(ctx, d.env, false)
	}
	return d.xwayland, err
}

// awaitReading waits until each of the process's connections to sway has been seen empty. Where the
// kernel does not tell, the input is left waiting in them.
func (d *Driver) awaitReading(ctx context.Context, pid int) error {
	unread, known := backlog(d.waylandPath)
	if !known || len(unread) == 0 {
		return nil
	}
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // The pattern is valid.
	var own []uint32
	for _, link := range links {
		var inode uint32
		target, _ := os.Readlink(link) // A descriptor may close meanwhile.
		if _, err := fmt.Sscanf(target, "socket:[%d]", &inode); err == nil && slices.Contains(unread, inode) {
			own = append(own, inode)
		}
	}
	err := until(ctx, func() (bool, error) {
		unread, _ := backlog(d.waylandPath)
		own = slices.DeleteFunc(own, func(inode uint32) bool { return !slices.Contains(unread, inode) })
		return len(own) == 0, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for process %d to read its events: %w", pid, err)
	}
	return nil
}

// backlog lists the inodes of the clients' sockets that hold unread bytes from the server at path.
// See sock_diag(7).
func backlog(path string) (inodes []uint32, known bool) {
	const established, showName, showPeer, showQueues = 1 << 1, 0x01, 0x04, 0x10
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, false
	}
	defer unix.Close(fd)
	request := struct {
		unix.NlMsghdr
		Family              [4]uint8
		States, Inode, Show uint32
		Cookie              [2]uint32
	}{Family: [4]uint8{unix.AF_UNIX}, States: established, Show: showName | showPeer | showQueues}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	message, _ := binary.Append(nil, binary.NativeEndian, request) // Its size is fixed.
	if _, err := unix.Write(fd, message); err != nil {
		return nil, false
	}
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return nil, false
		}
		replies, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, false
		}
		for _, reply := range replies {
			if reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				return inodes, reply.Header.Type == unix.NLMSG_DONE
			}
			if name, peer, unread := parseSocket(reply.Data); name == path && unread > 0 {
				inodes = append(inodes, peer)
			}
		}
	}
}

// parseSocket reads a unix_diag_msg and its attributes.
func parseSocket(data []byte) (name string, peer, unread uint32) {
	const messageSize, nameAttribute, peerAttribute, queuesAttribute = 16, 0, 2, 4
	order := binary.NativeEndian
	for rest := data[messageSize:]; len(rest) >= unix.SizeofNlAttr; {
		size := int(order.Uint16(rest))
		value := rest[unix.SizeofNlAttr:size]
		switch order.Uint16(rest[2:]) {
		case nameAttribute:
			name = strings.TrimRight(string(value), "\x00")
		case peerAttribute:
			peer = order.Uint32(value)
		case queuesAttribute:
			unread = order.Uint32(value[4:])
		}
		rest = rest[min(len(rest), (size+3)&^3):]
	}
	return name, peer, unread
}
