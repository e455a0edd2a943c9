package main

import (
	"bytes"
	"os"
	"testing"
)

func TestSchemasAreCurrent(t *testing.T) {
	for name, want := range generate() {
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v); run make schemas", name, err)
		}
	}
}
