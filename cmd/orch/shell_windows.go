package main

import "os"

// resizes never yields: a Windows console tells of a new size only among its input.
func resizes() <-chan os.Signal { return nil }
