package vms

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/diskfs/go-diskfs/backend/file"
	"github.com/diskfs/go-diskfs/filesystem/iso9660"
)

var (
	//go:embed autounattend.xml
	unattendTemplate string
	//go:embed orch-setup.ps1
	setupScript []byte
)

// What orch-setup.ps1 writes to the first serial port: Report, then a step, Failed and a cause, or Done.
const (
	Report = "orch-setup: "
	Failed = "failed: "
	Done   = "done"
)

// WindowsUser is the administrator that an install creates and logs in.
const WindowsUser = "orch"

// proSetupKey is the key that Microsoft publishes for installing Windows 10 and 11 Pro. It picks
// the edition and activates nothing.
const proSetupKey = "W269N-WFGWX-YVC9B-4J6C9-T83GX"

// NewPassword returns 130 random bits, spelled to meet Windows' complexity rule.
func NewPassword() string { return rand.Text() + "-a1" }

// Answers is what Windows Setup would otherwise ask.
type Answers struct {
	Media
	Edition  string // an image's name or index; "" for the medium's usual one
	Password string
}

// Unattend is autounattend.xml.
func (a Answers) Unattend() ([]byte, error) {
	data := struct {
		Answers
		User, Selector, Key string
	}{Answers: a, User: WindowsUser, Selector: "/IMAGE/INDEX"}
	switch _, err := strconv.Atoi(a.Edition); {
	case a.Edition == "" && a.Family == "CCCOMA":
		data.Key = proSetupKey
	case a.Edition == "" && a.Family == "SSS":
		data.Edition = "2" // the first is Server Core, which has no desktop
	case a.Edition == "":
		data.Edition = "1"
	case err != nil:
		data.Selector = "/IMAGE/NAME"
	}
	t, err := template.New("").Funcs(template.FuncMap{"xml": func(text string) (string, error) {
		var b strings.Builder
		err := xml.EscapeText(&b, []byte(text))
		return b.String(), err
	}}).Parse(unattendTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, data)
	return out.Bytes(), err
}

// Disc returns an ISO image of the answers, the script that runs at the first logon, and Python's installer.
func (a Answers) Disc(python []byte) ([]byte, error) {
	unattend, err := a.Unattend()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "orch-disc")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	files := filepath.Join(dir, "files")
	if err := errors.Join(
		os.Mkdir(files, 0o700),
		os.WriteFile(filepath.Join(files, "autounattend.xml"), unattend, 0o600),
		os.WriteFile(filepath.Join(files, "orch-setup.ps1"), setupScript, 0o600),
		os.WriteFile(filepath.Join(files, "python-setup.exe"), python, 0o600),
	); err != nil {
		return nil, err
	}
	image, err := os.Create(filepath.Join(dir, "disc.iso"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = image.Close() }()
	disc, err := iso9660.Create(file.New(image, false), 0, 0, 0, files)
	if err != nil {
		return nil, err
	}
	// Windows reads long names from Joliet's directory.
	if err := disc.Finalize(iso9660.FinalizeOptions{Joliet: true, VolumeIdentifier: "ORCH"}); err != nil {
		return nil, err
	}
	return os.ReadFile(image.Name())
}
