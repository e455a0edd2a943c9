// Package host opens the backend for the desktop that this process runs on. Each operating system
// has its own Open.
package host
