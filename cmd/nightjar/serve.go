package main

import (
	"context"
	"fmt"

	"nightjar/internal/app"
)

type serveCmd struct{}

func (serveCmd) Run(ctx context.Context) error {
	return app.Run(func(a *app.App) error {
		return a.Serve(ctx, version(), func(link string) {
			fmt.Printf("\nNobody may use this bot yet. Open this link within a day to become its owner; it works once:\n\n  %s\n\n", link)
		})
	})
}
