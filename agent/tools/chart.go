package tools

import (
	"context"

	"nightjar/agent"
	"nightjar/internal/analysis"
	"nightjar/internal/report/chart"
)

type chartInput struct {
	Title string `json:"title"`
	Kind  string `json:"kind" jsonschema:"line, bar or stacked"`
	sqlInput
}

func chartTool(reader *analysis.Reader) agent.Tool {
	return newLogTool(reader, "chart",
		"Draw the result of SQL, as for query, for the user. The first column is the axis, such as time_bucket(time, '1m'). "+
			"Then come a column for each series, or a series' name and its value.",
		func(ctx context.Context, r *logResult, in chartInput) error {
			const rowBytes = 4000
			log, answer, err := r.ask(ctx, in.sqlInput, "", chart.MaxRows)
			if err != nil {
				return err
			}
			c, err := chart.Of(chart.Kind(in.Kind), answer.Result)
			if err != nil {
				return err
			}
			c.Title = in.Title
			if log.Analysis != nil && log.Analysis.IsLog() {
				c.Zone = log.Analysis.Zone
			}
			artifact, err := saveChart(ctx, reader, r.scope, c)
			if err != nil {
				return err
			}
			r.made(artifact)
			if c.OmittedSeries+c.OmittedBars > 0 {
				r.line("There was no room for %d smaller series and the last %d bars: say so.", c.OmittedSeries, c.OmittedBars)
			}
			r.rows(log, answer, rowBytes)
			r.user = "drew " + artifact.Name + ": " + recalled(in.sqlInput, answer)
			return nil
		})
}

func saveChart(ctx context.Context, reader *analysis.Reader, scope agent.Scope, c *chart.Chart) (agent.Artifact, error) {
	c.Title, c.Language = reader.Mask.Text(c.Title), reader.Language
	picture := c.Draw()
	return reader.Files.SavePicture(ctx, scope, c.Title, picture.Caption, picture.PNG)
}
