package ascii

import "math/bits"

// Eight is eight bytes, the first of them lowest, which are tested at once.
type Eight uint64

// Marks has the high bit of each of eight bytes that passed a test.
type Marks uint64

const ones, highs = 0x0101010101010101, 0x8080808080808080

// Within marks the bytes from first to last, which are ASCII.
// Adding 0x80-n to a seven-bit byte sets its high bit if it is n or more.
func (x Eight) Within(first, last Eight) Marks {
	low := x &^ highs
	return Marks((low + ones*(0x80-first)) &^ (low + ones*(0x7f-last)) &^ x & highs)
}

// Digits marks 0 to 9.
func (x Eight) Digits() Marks { return x.Within('0', '9') }

// Letters marks a to z, in either case.
func (x Eight) Letters() Marks { return (x | ones*0x20).Within('a', 'z') }

// WithZeros puts a 0 in place of each digit.
func (x Eight) WithZeros() Eight { return x &^ Eight(x.Digits()>>7*0x0f) }

// Others marks the bytes that m does not.
func (m Marks) Others() Marks { return m ^ highs }

// First returns the place of the first mark, or 8.
func (m Marks) First() int { return bits.TrailingZeros64(uint64(m)) >> 3 }

// Count counts the marks.
func (m Marks) Count() int { return int(m >> 7 * ones >> 56) }
