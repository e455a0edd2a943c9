package ssh

import (
	"bytes"
	"context"
	"embed"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strconv"
	"strings"
	"text/template"

	"orch/fault"
	"orch/orchestrator/machine"
	"orch/orchestrator/relay"
)

// macOS grants Accessibility and Screen Recording to the app that launchd started, and knows an
// ad-hoc signed app by the hash of its code. So the app is made once, from the first runner that is
// pushed, and is never touched again: all it does is spawn the current runner.
const (
	bundleID   = "orch.runner"
	bundlePath = "Applications/Orch Runner.app" // in the home folder
	launcher   = "orch-launcher"
	// oldestMacOS is the oldest version that Go's programs run on.
	oldestMacOS = 12
)

//go:embed *.plist
var plistFiles embed.FS

var plists = template.Must(template.New("").Funcs(template.FuncMap{"xml": func(text string) (string, error) {
	var b strings.Builder
	err := xml.EscapeText(&b, []byte(text))
	return b.String(), err
}}).ParseFS(plistFiles, "*.plist"))

// install makes the app $1 from the runner $2 and the Info.plist in the folder $3, unless it is there.
const install = `app=$HOME/$1; [ -x "$app/Contents/MacOS/` + launcher + `" ] && exit; new=$3/new/${app##*/}; ` +
	`[ -e "$app" ] && { echo "$app is in the way" >&2; exit 1; }; rm -rf "$new" && mkdir -p "$new/Contents/MacOS" "${app%/*}" && ` +
	`cp "$2" "$new/Contents/MacOS/` + launcher + `" && cp "$3/Info.plist" "$new/Contents/" && ` +
	`codesign --force --sign - --identifier ` + bundleID + ` "$new" && mv "$new" "${app%/*}/"`

// bootstrap loads the job $1 from the file $2 in place of an earlier one. Without a graphical
// session launchctl may also exit with 5, which says nothing, so the script asks and makes it 125.
const bootstrap = `gui=gui/$(id -u); launchctl bootout "$gui/$1" 2>/dev/null; launchctl bootstrap "$gui" "$2" && exit; ` +
	`status=$?; launchctl print "$gui" >/dev/null 2>&1 || status=125; exit $status`

const noSession = 125

// bootout removes the job $1 if it is loaded. Status 36 says that the removal is under way.
const bootout = `job=gui/$(id -u)/$1; launchctl print "$job" >/dev/null 2>&1 || exit 0; launchctl bootout "$job" || [ $? = 36 ]`

// mac is a machine whose desktop is reached through launchd.
type mac struct {
	*host
	relay *relay.Relay
}

func newMac(h *host) mac {
	m := mac{host: h, relay: &relay.Relay{Machine: h}}
	m.relay.Start, m.relay.Explain = m.start, m.log
	return m
}

func (m mac) RunSeated(ctx context.Context, cmd machine.Command) (int, error) {
	return m.relay.Run(ctx, cmd)
}

func (m mac) label() string { return bundleID + "." + m.name }

func (m mac) folder() string { return path.Join(m.info.Root, "launchd") }

func (m mac) start(ctx context.Context, agent []string) error {
	out, err := m.script(ctx, "ask for the version of macOS", `sw_vers -productVersion && printf %s "$HOME"`)
	if err != nil {
		return err
	}
	version, home, _ := strings.Cut(out, "\n")
	major, _, _ := strings.Cut(version, ".")
	if n, _ := strconv.Atoi(major); n < oldestMacOS {
		return fault.Machine("%s runs macOS %s", m.destination, version).Hint("The runner needs macOS %d or later.", oldestMacOS)
	}
	// caffeinate wakes the display and holds off sleep for as long as the agent runs.
	program := []string{path.Join(home, bundlePath, "Contents/MacOS", launcher), "seat", "launch", "caffeinate", "-diu"}
	facts := map[string]any{
		"ID": bundleID, "Launcher": launcher, "Label": m.label(), "Program": append(program, agent...), "Log": m.folder() + "/log",
	}
	for _, name := range []string{"Info.plist", "job.plist"} {
		var text bytes.Buffer
		if err := plists.ExecuteTemplate(&text, name, facts); err != nil {
			return err
		}
		if err := m.Put(ctx, "launchd/"+name, 0o644, io.NewSectionReader(bytes.NewReader(text.Bytes()), 0, int64(text.Len()))); err != nil {
			return err
		}
	}
	if _, err := m.script(ctx, "install ~/"+bundlePath, install, bundlePath, agent[0], m.folder()); err != nil {
		return err
	}
	_, err = m.script(ctx, "launchctl bootstrap", bootstrap, m.label(), m.folder()+"/job.plist")
	if failed, ok := errors.AsType[*scriptError](err); ok && failed.status == noSession {
		return fault.Machine("%w at the screen of %s as that user (%s)", relay.ErrNobody, m.destination, failed.said).
			Hint("Log in there, or turn on System Settings > Users & Groups > Automatically log in, then run orch doctor.")
	}
	return err
}

func (m mac) log(ctx context.Context) string {
	out, _ := m.script(ctx, "read the job's log", `tail -n 20 "$1"`, m.folder()+"/log")
	return out
}

func (m mac) stop(ctx context.Context) error {
	_, err := m.script(ctx, "launchctl bootout", bootout, m.label())
	return err
}
