package desktop

import (
	"context"

	"orch/drivers"
	"orch/drivers/macos"
)

func init() {
	joinSession = func(_ context.Context, _ []string, isolated bool) (drivers.Driver, error) {
		driver, err := macos.Join(isolated)
		if err != nil {
			return nil, err
		}
		return driver, nil
	}
}
