package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"orch/drivers"
	"orch/fixtures"
	"orch/runner"
	"orch/runner/protocol"
)

// checks holds an operating system's own checks, which its file adds in init. They come first.
var checks []func(ctx context.Context) []protocol.Check

func init() {
	verbs["doctor"] = func(ctx context.Context, _ []string) error {
		var found []protocol.Check
		for _, check := range checks {
			found = append(found, check(ctx)...)
		}
		return json.NewEncoder(os.Stdout).Encode(append(found, checkDesktop(ctx)...))
	}
}

func checkDesktop(ctx context.Context) []protocol.Check {
	driver, err := runner.Join(ctx)
	if err != nil {
		return []protocol.Check{protocol.Checked("desktop", "", err)}
	}
	defer func() { _ = driver.Close() }()
	d := driver.Describe()
	detail := fmt.Sprintf("%s, %dx%d pixels at scale %v", d.Session, d.Width, d.Height, d.Scale)
	if d.WindowManager != "" {
		detail += ", under " + d.WindowManager
	}
	if !d.Isolated {
		detail += ", shared with its user"
	}
	return append([]protocol.Check{protocol.Checked("desktop", detail, driver.Check(ctx))}, checkFixtures(ctx, driver)...)
}

func checkFixtures(ctx context.Context, driver drivers.Driver) []protocol.Check {
	dir, err := os.MkdirTemp("", "orch-doctor")
	if err != nil {
		return []protocol.Check{protocol.Checked("scratch space", "", err)}
	}
	defer func() { _ = os.RemoveAll(dir) }()
	launcher := fixtures.NewLauncher(driver, fixtures.Options{Dir: dir})
	defer func() { _ = launcher.Close() }()
	browser, tk := launcher.Available(fixtures.Browser), launcher.Available(fixtures.Native)
	versions := launcher.Versions(ctx)
	if driver.Describe().Session == "wine" {
		browser, versions["browser"] = nil, "none under Wine, so browser tasks are skipped"
	}
	return []protocol.Check{protocol.Checked("browser", versions["browser"], browser), protocol.Checked("tk", versions["tk"], tk)}
}
