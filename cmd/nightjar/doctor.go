package main

import (
	"context"
	"fmt"

	"nightjar/internal/app"
	"nightjar/internal/observe/trace"
)

type doctorCmd struct{}

func (doctorCmd) Run(ctx context.Context) error {
	return app.Run(func(a *app.App) error {
		failed := 0
		for check := range a.Checks(ctx) {
			fmt.Printf("%-5s %-12s %s\n", check.Verdict, check.Name, trace.OneLine(check.Found))
			if check.Verdict == app.Failed {
				failed++
			}
		}
		if failed > 0 && ctx.Err() == nil {
			return fmt.Errorf("checks that failed: %d", failed)
		}
		return ctx.Err()
	})
}
