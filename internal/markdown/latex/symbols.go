package latex

import "strings"

// Only the small characters that phones have fonts for.
var (
	superscript = script{"^", []rune("0123456789+-=()nixkT′"), []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱˣᵏᵀ′")}
	subscript   = script{"_", []rune("0123456789+-=()ijkn"), []rune("₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₙ")}
)

var symbols = map[string]string{
	"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "varepsilon": "ε", "zeta": "ζ", "eta": "η", "theta": "θ",
	"vartheta": "ϑ", "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ",
	"tau": "τ", "upsilon": "υ", "phi": "φ", "varphi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω",
	"Gamma": "Γ", "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω",

	"times": "×", "cdot": "·", "div": "÷", "pm": "±", "mp": "∓", "ast": "∗", "star": "⋆", "circ": "∘", "bullet": "•", "oplus": "⊕", "otimes": "⊗",
	"sum": "∑", "prod": "∏", "int": "∫", "iint": "∬", "oint": "∮", "partial": "∂", "nabla": "∇", "infty": "∞", "bmod": " mod ",

	"le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">", "ll": "≪", "gg": "≫",
	"approx": "≈", "sim": "∼", "simeq": "≃", "cong": "≅", "equiv": "≡", "propto": "∝", "perp": "⊥", "parallel": "∥", "mid": "|",

	"in": "∈", "notin": "∉", "subset": "⊂", "subseteq": "⊆", "supset": "⊃", "supseteq": "⊇", "cup": "∪", "cap": "∩", "bigcup": "⋃", "bigcap": "⋂",
	"setminus": "∖", "emptyset": "∅", "varnothing": "∅", "forall": "∀", "exists": "∃", "neg": "¬", "lnot": "¬", "land": "∧", "wedge": "∧",
	"lor": "∨", "vee": "∨", "therefore": "∴", "because": "∵",

	"to": "→", "rightarrow": "→", "longrightarrow": "→", "leftarrow": "←", "gets": "←", "leftrightarrow": "↔", "mapsto": "↦", "uparrow": "↑",
	"downarrow": "↓", "Rightarrow": "⇒", "Longrightarrow": "⇒", "implies": "⇒", "Leftarrow": "⇐", "Leftrightarrow": "⇔", "iff": "⇔",

	"lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉", "langle": "⟨", "rangle": "⟩", "vert": "|", "lvert": "|", "rvert": "|",
	"Vert": "‖", "lVert": "‖", "rVert": "‖", "|": "‖",

	"dots": "…", "ldots": "…", "cdots": "⋯", "vdots": "⋮", "ddots": "⋱", "prime": "′", "degree": "°", "angle": "∠", "triangle": "△",
	"hbar": "ħ", "ell": "ℓ", "top": "T", "checkmark": "✓",

	"%": "%", "$": "$", "&": "&", "#": "#", "_": "_", "{": "{", "}": "}",
	",": " ", ";": " ", ":": " ", " ": " ", "\n": " ", "quad": " ", "qquad": " ", "!": "",
}

// accents are combining marks.
var accents = map[string]string{
	"bar": "\u0304", "overline": "\u0305", "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7",
}

var (
	// functions are written by name.
	functions = strings.Fields("sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln lg exp lim min max sup inf arg det dim gcd deg mod Pr")
	// fonts and proseFonts leave their argument as it is.
	fonts      = strings.Fields("mathrm mathbf mathit mathsf mathtt mathcal boldsymbol bm operatorname boxed underline underbrace overbrace")
	proseFonts = strings.Fields("text textrm textbf textit texttt mbox")
	// sizes change only how large something is set, or where.
	sizes = strings.Fields("left right big Big bigg Bigg bigl bigr Bigl Bigr displaystyle textstyle limits nolimits nonumber hline")

	numberSets = strings.NewReplacer("N", "ℕ", "Z", "ℤ", "Q", "ℚ", "R", "ℝ", "C", "ℂ")
)

var layouts = map[string]layout{
	"matrix":  {betweenCells: ", ", isOneLine: true},
	"pmatrix": {opening: "(", closing: ")", betweenCells: ", ", isOneLine: true},
	"bmatrix": {opening: "[", closing: "]", betweenCells: ", ", isOneLine: true},
	"vmatrix": {opening: "|", closing: "|", betweenCells: ", ", isOneLine: true},
	"cases":   {opening: "{ ", closing: " }", betweenCells: ", ", isOneLine: true},
	"array":   {betweenCells: " "},
}
