package receipts

import (
	"fmt"
	"strings"
)

type claim struct{ proves, doesNotProve string }

var sessionClaims = map[string]claim{
	"xvfb": {
		"The subject drives real applications through a real X server that has no hardware behind it.",
		"Xvfb says nothing of Wayland, of a login session's window manager and compositor, or of a real screen and keyboard.",
	},
	"x11": {
		"The subject drives real applications on an X server and window manager that were already running.",
		"One X11 session says nothing of Wayland or of other window managers.",
	},
	"sway": {
		"The subject drives real applications under sway, a wlroots Wayland compositor.",
		"Sway says nothing of GNOME or KDE, whose Wayland sessions offer other protocols and ask for permission, nor of X11.",
	},
	"console": {
		"The subject drives real applications in the console session of real Windows.",
		"It says nothing of Remote Desktop sessions, elevated windows, the UAC prompt or the lock screen.",
	},
	"rdp": {
		"The subject drives real applications in a connected Remote Desktop session of real Windows.",
		"It says nothing of the console session, a minimised or disconnected client, elevated windows or the lock screen.",
	},
	"wine": {
		"The subject's Windows build starts, and drives applications through Wine's version of the Windows API.",
		"Wine is not Windows: its input queue, focus rules, scaling, accessibility and security are its own.",
	},
	"aqua": {
		"The subject drives real applications in a logged-in macOS session, with the permissions granted there.",
		"It says nothing of the first-run permission prompts, secure input fields, the login window or other macOS versions.",
	},
}

var providerClaims = map[string]claim{
	"docker":     {"It works from a known image, in a container.", "A container has none of a user's settings, input methods, other applications or graphics drivers."},
	"kubernetes": {"It works from a known image, in pods of a cluster.", "A pod has none of a user's settings, input methods, other applications or graphics drivers."},
	"libvirt":    {"It works in a virtual machine with an operating system of its own.", "A virtual machine has no real graphics card, screen or input devices."},
	"local":      {"It works on the machine that ran orch, as that is set up.", "One machine's set-up says little of a clean install or of other machines."},
	"ssh":        {"It works on a machine reached over SSH, as that is set up.", "One machine's set-up says little of a clean install or of other machines."},
	"winrm":      {"It works on a machine reached over WinRM, as that is set up.", "One machine's set-up says little of a clean install or of other machines."},
}

// desktopClaims says what a demonstrated task on a surface shows, and what it does not.
func desktopClaims(s Surface) (proves, doesNotProve []string) {
	session, known := sessionClaims[s.Session]
	if !known {
		session = claim{
			fmt.Sprintf("The subject drives real applications in a %s session on %s.", s.Session, s.OS),
			"It says nothing of any other kind of session.",
		}
	}
	claims := []claim{session, providerClaims[s.Provider]}
	if s.Session == "xvfb" && s.WindowManager != "" {
		claims[0].doesNotProve = strings.Replace(session.doesNotProve, "Xvfb", "Xvfb with "+s.WindowManager, 1)
	}
	if s.Isolated {
		claims = append(claims, claim{"Nobody else used the desktop, so its input came from the subject.", "It says nothing of working beside a person who uses the same desktop."})
	} else {
		claims = append(claims, claim{"", "The desktop was not isolated: a person or another program could have given input or taken the focus."})
	}
	if s.CI != nil {
		claims = append(claims, claim{"It works unattended, on a CI service.", "A CI runner is not a user's desktop."})
	}
	for _, c := range claims {
		if c.proves != "" {
			proves = append(proves, c.proves)
		}
		if c.doesNotProve != "" {
			doesNotProve = append(doesNotProve, c.doesNotProve)
		}
	}
	return proves, doesNotProve
}
