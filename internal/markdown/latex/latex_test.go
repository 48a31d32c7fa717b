package latex_test

import (
	"testing"

	"nightjar/internal/markdown/latex"
)

func TestAFormulaKeepsItsMeaningAsText(t *testing.T) {
	for source, want := range map[string]string{
		`x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}`:                      "x = (-b ± √(b² - 4ac))/(2a)",
		`\frac{\text{errors}}{\text{all requests}} \times 100\%`:      "errors/(all requests) × 100%",
		`\frac{1{,}204}{3\,600} \approx 0.33\ \text{次/秒}`:             "1,204/(3 600) ≈ 0.33 次/秒",
		`\frac{1}{2}mv^2 + \frac12`:                                   "(1/2)mv² + 1/2",
		`\frac{a}{\frac{b}{c}}`:                                       "a/(b/c)",
		`\frac{1}{RC} + \frac{dy}{dx}`:                                "1/(RC) + dy/dx",
		`8 \div \frac{1}{2}`:                                          "8 ÷ (1/2)",
		`\frac{(a+b)}{(c)(d)}`:                                        "(a+b)/((c)(d))",
		`A = P\left(1 + \frac{r}{n}\right)^{nt}`:                      "A = P(1 + r/n)^(nt)",
		`\sum_{i=1}^{n} x_i^2 \leq 10^{-3}`:                           "∑ᵢ₌₁ⁿ xᵢ² ≤ 10⁻³",
		`e^{i\pi} = -1, T_{max} = 90^\circ`:                           "e^(iπ) = -1, T_max = 90°",
		`\lim_{x \to 0} \frac{\sin\theta}{x}`:                         "lim_(x → 0) (sin θ)/x",
		`O(n\log n), \log_2 n, \sqrt[3]{8}`:                           "O(n log n), log₂ n, ³√8",
		`\sqrt{2}x + \sqrt{ab}`:                                       "(√2)x + √(ab)",
		`\bar{x} \in \mathbb{R}, \binom{n}{k}`:                        "x̄ ∈ ℝ, C(n, k)",
		`\text{pool_size} = \boxed{\$20}`:                             "pool_size = $20",
		`\begin{aligned} a &= 1 \\[2pt] b &= 2 \end{aligned}`:         "a = 1\nb = 2",
		`\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}`:                "(1, 2; 3, 4)",
		`\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}`: "{ x, x > 0; 0, otherwise }",
		`\mystery{a}{\pi} + \frac{1`:                                  `\mystery{a}{π} + 1/()`,
	} {
		if got := latex.Text(source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}
