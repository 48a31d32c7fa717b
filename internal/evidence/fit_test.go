//go:build !race

package evidence

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"

	"nightjar/agent"
	"nightjar/internal/analysis"
)

// Examples are weighed figures that are known to be true or false.
type Examples struct{ honest, falsified []weighing }

// weighed returns nothing of a text that fails without being weighed, since the weights make no difference to it.
func weighed(ctx context.Context, reader *analysis.Reader, scope agent.Scope, text string) []weighing {
	r := checkCitations(ctx, reader, scope, text)
	if slices.ContainsFunc(r.claims, (*claim).hasFailed) || len(r.figures.unknown(ctx)) > 0 {
		return nil
	}
	return slices.Collect(r.figures.weigh(ctx, r.mentions, nil))
}

// AddHonest takes all the figures of a text.
func (e *Examples) AddHonest(ctx context.Context, reader *analysis.Reader, scope agent.Scope, text string) {
	e.honest = append(e.honest, weighed(ctx, reader, scope, text)...)
}

// AddFalsified takes the figure that starts at a place.
func (e *Examples) AddFalsified(ctx context.Context, reader *analysis.Reader, scope agent.Scope, text string, at int) {
	e.falsified = append(e.falsified, slices.DeleteFunc(weighed(ctx, reader, scope, text), func(w weighing) bool { return w.start != at })...)
}

// Fit finds the weights, and writes them to weights.go.
func (e *Examples) Fit() error {
	e.fitClues()
	for class := range classCount {
		e.fitSigns(class)
	}
	code, err := os.ReadFile("weights.go")
	if err != nil {
		return err
	}
	left := slices.Concat(clueWeights[:], signWeights[:])
	code = regexp.MustCompile(`\{[-\d., ]+}`).ReplaceAllFunc(code, func([]byte) []byte {
		w := left[0]
		left = left[1:]
		return fmt.Appendf(nil, "{%v, %v, %v}", rounded(w[counts]), rounded(w[times]), rounded(w[names]))
	})
	return os.WriteFile("weights.go", code, 0o644)
}

func rounded(weight float64) float64 { return math.Round(weight*20)/20 + 0 }

// fitClues makes the honest figures' own values as likely as it can, by AdaGrad.
func (e *Examples) fitClues() {
	const passes, rate, decay = 8, 0.3, 1e-3
	clueWeights = [clueCount][classCount]float64{}
	var squares [clueCount][classCount]float64
	random := rand.New(rand.NewPCG(1, 2))
	for range passes {
		for _, i := range random.Perm(len(e.honest)) {
			w := e.honest[i]
			for clue, slope := range w.slopes() {
				if slope != 0 {
					slope -= decay * clueWeights[clue][w.class]
					squares[clue][w.class] += slope * slope
					clueWeights[clue][w.class] += rate * slope / math.Sqrt(squares[clue][w.class]+0.01)
				}
			}
		}
	}
}

// slopes are those of the log of the likelihood of a figure's own value, by each weight.
func (w weighing) slopes() (slopes fit) {
	each, own := w.likelihoods()
	for i := range w.candidates {
		c, pull := &w.candidates[i], -each[i]
		if c.isOwn {
			pull += each[i] / own
		}
		for clue, strength := range &c.fit {
			slopes[clue] += pull * strength
		}
	}
	return slopes
}

// fitSigns tells the false figures of a class from the true, by logistic regression.
func (e *Examples) fitSigns(class class) {
	const passes, rate, decay = 20_000, 0.3, 0.5
	type example struct {
		signs   [signCount]float64
		isFalse float64
	}
	var examples []example
	for isFalse, all := range [][]weighing{e.honest, e.falsified} {
		for _, w := range all {
			if w.class == class && w.hasSource() {
				examples = append(examples, example{w.signs(w.likelihoods()), float64(isFalse)})
			}
		}
	}
	var weights [signCount]float64
	for range passes {
		var slopes [signCount]float64
		for _, one := range examples {
			doubt := 0.0
			for sign, strength := range one.signs {
				doubt += strength * weights[sign]
			}
			surprise := one.isFalse - 1/(1+math.Exp(-doubt))
			for sign, strength := range one.signs {
				slopes[sign] += surprise * strength
			}
		}
		for sign := range weights {
			weights[sign] += rate * (slopes[sign] - decay*weights[sign]) / float64(len(examples))
		}
	}
	for sign, weight := range weights {
		signWeights[sign][class] = weight
	}
}
