package e2e

import (
	"testing"

	"nightjar/internal/testkit/modeltest"
)

func TestLaTeXArrivesReadableInAnAnswerAndAReport(t *testing.T) {
	w := embedded(t)
	w.serve()
	w.model.Script(
		modeltest.Tool("create_report", `{"title":"Rates","markdown":"So $a < b^2$ for $5.\n\n$$\nx \\le 1 \\\\\ny \\ge 2\n$$"}`),
		modeltest.Text("The rate is \\(\\frac{e}{n} \\times 100\\%\\):\n$$\n\\sqrt{x^2 + 1}\n$$\nPlans cost $5 and $10. Set $HOME/$USER, then run `echo $a^2$`."))
	w.chat.Say("how is it worked out?")
	equal(w, "answer", w.chat.Await("The rate").Text, "The rate is e/n × 100%:\n\n√(x² + 1)\n\nPlans cost $5 and $10. Set $HOME/$USER, then run echo $a^2$.")
	w.has(w.page(w.chat.Await("Report:")), "So a &lt; b² for $5.", "<p>x ≤ 1<br>\ny ≥ 2</p>")
}
